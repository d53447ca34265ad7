from threading import Thread

from core.progress import side_by_side


def test_a_slow_report_is_not_overtaken_by_a_later_one():
    seen = []

    def slow_at_first(share):
        if share == 0.25:
            rival.start()
            rival.join(0.05)
        seen.append(share)

    first, second = side_by_side(slow_at_first, 2)
    rival = Thread(target=second, args=[1])
    first(0.5)
    rival.join()
    assert seen == [0.25, 0.75]
