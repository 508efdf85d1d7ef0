from datetime import datetime

import pytest

from sayso.memory.corrections import corrects
from sayso.memory.periods import find_period

WEDNESDAY = datetime(2025, 3, 12, 15, 30)


@pytest.mark.parametrize(
    ("question", "start", "end"),
    [
        ("what did I ask you yesterday?", "2025-03-11", "2025-03-12"),
        ("the day before yesterday", "2025-03-10", "2025-03-11"),
        ("昨天我问了什么", "2025-03-11", "2025-03-12"),
        ("last week", "2025-03-03", "2025-03-10"),
        ("上周我们聊了什么", "2025-03-03", "2025-03-10"),
        ("上周五", "2025-03-07", "2025-03-08"),
        ("on Monday", "2025-03-10", "2025-03-11"),
        ("three days ago", "2025-03-09", "2025-03-10"),
        ("十一天前", "2025-03-01", "2025-03-02"),
        ("二十天前", "2025-02-20", "2025-02-21"),
        ("100天前", "2024-12-02", "2024-12-03"),
        ("大前天", "2025-03-09", "2025-03-10"),
        ("十二月二十五号", "2024-12-25", "2024-12-26"),
        ("上周日", "2025-03-09", "2025-03-10"),
        ("上个月", "2025-02-01", "2025-03-01"),
        ("去年", "2024-01-01", "2025-01-01"),
        ("in December", "2024-12-01", "2025-01-01"),
        ("on 7 May, 2023", "2023-05-07", "2023-05-08"),
        ("October 13th, 2023", "2023-10-13", "2023-10-14"),
        ("May 2023", "2023-05-01", "2023-06-01"),
        ("2024年5月3日", "2024-05-03", "2024-05-04"),
        ("on 2024-02-29", "2024-02-29", "2024-03-01"),
    ],
)
def test_periods(question, start, end):
    period = find_period(question, WEDNESDAY)
    assert [datetime.fromtimestamp(at) for at in period[:2]] == [datetime.fromisoformat(day) for day in (start, end)]


@pytest.mark.parametrize(
    "question", ["may I see it?", "一百二十天前", "port 2024", "on 31 February", "open 2024-01-02.md", "today.md"]
)
def test_no_period(question):
    assert find_period(question, WEDNESDAY) is None


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("my dentist is Dr. Lee", "my dentist is Dr. Wong"),
        ("Anna's birthday is June 3", "Anna's birthday is on July 4th"),
        ("the staging server runs on port 8080", "the staging server runs on port 9090"),
        ("the meeting is on Monday", "the meeting is on Friday"),
        ("the standup is at 9:30", "the standup has moved to 10"),
        ("my editor is vim", "actually, my editor is emacs"),
        ("my favourite colour is red", "my favourite colour is teal"),
        ("my cat is called Tom", "my cat is called Biscuit"),
        ("I live in Paris", "I moved to Berlin"),
        ("I like coffee", "I don't like coffee any more"),
        ("我的牙医是李医生", "我的牙医是王医生"),
        ("我住在北京", "我现在住在上海"),
        ("会议是周三", "会议改到周五了"),
        ("我喜欢咖啡", "我不喜欢咖啡"),
    ],
)
def test_corrections(old, new):
    assert corrects(new, old)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Anna's birthday is June 3", "Tom's birthday is June 3"),
        ("my birthday is June 3", "her birthday is June 4"),
        ("小王的生日是五月三日", "小李的生日是五月四日"),
        ("server A is at 10.0.0.1", "server B is at 10.0.0.2"),
        ("the staging port is 8080", "the production port is 9090"),
        ("I like tea", "I like coffee"),
        ("Anna is allergic to nuts", "Anna is now a doctor"),
        ("my sister is vegetarian", "my sister is a nurse"),
        ("my friend is Tom", "my friend is Priya"),
        ("the meeting is at 3", "the meeting is in room 12"),
        ("I live in Paris", "I work at Renault"),
        ("my dog is old", "my dog is called Rex"),
        ("我的车是红色的", "我的车是丰田"),
    ],
)
def test_not_corrections(old, new):
    assert not corrects(new, old)
