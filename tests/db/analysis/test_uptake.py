from dataclasses import replace
from datetime import date

from app.text.evaluation.over_time.uptake import uptake_table
from core.records.referrals import Course
from db.analysis.practice import load_uptake
from db.analysis.readiness import read_readiness
from db.records.discharges import record_discharge
from db.records.referrals import make_referral, update_referral
from db.records.timeline import view_client
from tests.evaluations import add_history
from tests.visits import days_ago, new_client, visit

TODAY = date.today()
FIRES = {"h2a": 3, "h2b": 3, "h3": 1}


def test_each_client_counts_once_from_their_first_positive_call(clinic):
    def seen(name, decision="refer", **steps):
        client = new_client(clinic, name)
        visit(clinic, client, 100, decision, **FIRES)
        if steps:
            (referral,) = view_client(clinic, client.id, TODAY).referrals
            days = {step: days_ago(ago) for step, ago in steps.items()}
            update_referral(clinic, referral, replace(referral.course, discipline="other", **days))
        return client

    visit(clinic, seen("quick", started=96), 20, "refer", **FIRES)
    seen("slow", started=70, ended=10), seen("declines", declined=90), seen("waits", sent=99)
    later = Course(discipline="other", made=days_ago(50), started=days_ago(40))
    make_referral(clinic, seen("referred later", "defer").id, later)
    record_discharge(clinic, seen("left waiting").id, days_ago(60), "long_term_care")
    readmitted = seen("referred in another episode", "do_not_refer")
    record_discharge(clinic, readmitted.id, days_ago(60), "home")
    visit(clinic, readmitted, 30)
    visit(clinic, new_client(clinic, "negative"), 7)

    positive, negative = (
        [getattr(cell, "value", cell) for cell in row[1:]]
        for row in uptake_table(load_uptake(clinic, TODAY)).rows
    )
    assert positive == [7, 6, 6 / 7, 3, 0.5, 1, 2, 10, 30, 100]
    assert negative == [1, 1, 1, 0, 0, 1, 0, None, None, 7]


def test_a_new_clinic_is_told_the_soonest_day_on_which_it_can_have_enough(clinic):
    assert read_readiness(clinic, TODAY).soonest == days_ago(-460)
    add_history(clinic, 298)
    for ago in (400, 100, 10):
        visit(clinic, new_client(clinic, f"New {ago}"), ago)
    readiness = read_readiness(clinic, TODAY)
    assert (readiness.needed, readiness.maturing, readiness.soonest) == (2, 3, days_ago(100 - 460))
