"""What the audit log can record. These codes are stored, so never rename one. `app.text` words them."""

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
    "key_changed",
    "clinic_reencrypted",
    "own_key_made",
    "recovery_key_confirmed",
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
    "outcome_given",
    "discharge_recorded",
    "discharge_struck_out",
    "referral_made",
    "referral_updated",
    "referral_struck_out",
    "clients_merged",
    "clients_unmerged",
    "record_moved_away",
    "record_moved_here",
    # Caseloads
    "client_assigned",
    "clients_handed_over",
    "draft_handed_over",
    "list_printed",
    "list_exported",
    "reassessment_interval_set",
    "signature_set",
    # A client's rights
    "record_copied",
    "opted_out",
    "opted_in",
    "client_erased",
    "erasures_received",
    # Backups
    "backup_made",
    "daily_backup_made",
    "backup_folder_chosen",
    "backup_restored",
    "backup_recovered",
    "changes_lost",
    # Analysis
    "evaluation_run",
    "report_saved",
    "reference_published",
    "reference_reverted",
    "instrument_corrected",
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

# Whose row of `schema.caseload` an event puts out of date. By default, that of the client whom it names.
CHANGES_NOBODY: frozenset[Action] = frozenset(
    {"client_viewed", "summary_made", "draft_discarded", "record_copied"}
)
# These name nobody: the first change the clients to whom they add records, and the second may change anyone.
CHANGES_ITS_OWN: frozenset[Action] = frozenset({"file_imported", "backup_merged", "clients_handed_over"})
CHANGES_ANYONE: frozenset[Action] = frozenset({"import_withdrawn", "instrument_corrected"})
# Their details name staff, and never a client. So an erasure spares them, though a namesake may be erased.
ABOUT_STAFF: frozenset[Action] = frozenset(
    {
        "account_added",
        "account_disabled",
        "account_enabled",
        "role_changed",
        "password_reset",
        "signature_set",
        "clients_handed_over",
        "draft_handed_over",
    }
)


def changes_caseload(action: str, *, names_client: bool) -> bool:
    return action not in CHANGES_NOBODY if names_client else action in CHANGES_ITS_OWN | CHANGES_ANYONE
