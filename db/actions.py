"""What the audit log can record. These codes are stored, so never rename one. `app.text.audit` words them."""

from typing import Literal

Action = Literal[
    # Signing in and accounts
    "clinic_created",
    "signed_in",
    "sign_in_failed",
    "wrong_password",
    "window_unlocked",
    "account_added",
    "account_disabled",
    "account_enabled",
    "role_changed",
    "password_changed",
    "password_reset",
    "password_recovered",
    "recovery_key_replaced",
    "idle_lock_set",
    "key_file_rebuilt",
    "audit_exported",
    # Records
    "client_added",
    "client_edited",
    "client_viewed",
    "assessment_signed",
    "assessment_amended",
    "assessment_struck_out",
    "summary_made",
    "draft_discarded",
    "discharge_recorded",
    "discharge_struck_out",
    # Backups
    "backup_made",
    "daily_backup_made",
    "backup_folder_chosen",
    "backup_restored",
    "backup_recovered",
    # Analysis
    "evaluation_run",
    "report_saved",
    "reference_published",
    "reference_reverted",
    "scenario_saved",
    "scenario_removed",
    # Transfer
    "file_imported",
    "import_withdrawn",
    "exported_identified",
    "exported_deidentified",
    "backup_merged",
    "version_chosen",
    "reference_sent",
    "reference_received",
    "own_clients_recognised",
    "clinic_moved",
]
