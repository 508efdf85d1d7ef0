import pytest
from hypothesis import given
from hypothesis import strategies as st

from sayso.core import events
from sayso.core.names import Names
from sayso.core.settings import Settings
from sayso.voice.vocabulary import Vocabulary

NAMES = Names(
    files=(
        *("README.md", "sensor_reader.py", "user_service.py", "pricing.py", "test_pricing.py", "orders.py", "apple.py"),
        *("report1.txt", "budget-2025.csv", "notes/meeting.md", "notes/会议纪要.md", "var/till.log", "src/utils/io.py"),
        *("pantry.txt", "App.java", "notes/chapter-one.md"),
    ),
    folders=("notes", "var", "src", "src/utils", "old_photos"),
    symbols=("parse_line", "list_files", "hello_world", "is_valid", "ShoppingCart", "MAX_RETRIES", "total"),
    branches=("main", "feature/dark-mode"),
)


def vocabulary(**settings):
    made = Vocabulary(Settings(**settings))
    made.know(NAMES)()
    return made


def cases(table):
    return [tuple(side.strip() for side in line.split("|")) for line in table.strip().splitlines()]


KNOWN = """
    open sensor reader dot pie | open sensor_reader.py
    open user service dot pie | open user_service.py
    Open censor reader.py. | Open sensor_reader.py.
    Open Sensor Reader dot P Y, please. | Open sensor_reader.py, please.
    Run test pricing.py | Run test_pricing.py
    Test pricing.py | Test pricing.py
    Run order.py | Run orders.py
    Open pricing pi. | Open pricing.py.
    runorders.py | run orders.py
    Copycantry.txt to spare.txt | Copy pantry.txt to spare.txt
    ShowMePantry.text | Show me pantry.txt
    Add salt to pantry.tdxt. | Add salt to pantry.txt.
    Summarize read me dot M D | Summarize README.md
    Show budget twenty twenty five dot C S V. | Show budget-2025.csv.
    Delete till .log. | Delete till.log.
    Remove our slash till dot log. | Remove var/till.log.
    read notes slash meeting | read notes/meeting.md
    read utils slash IO dot pie | read src/utils/io.py
    open chapter 1.md | open chapter-one.md
    open app dot java | open App.java
    open sensor reader | open sensor_reader.py
    parse line | parse_line
    What does parse line do? | What does parse_line do?
    Explain the parse line function. | Explain the parse_line function.
    Explain the shopping cart class. | Explain the ShoppingCart class.
    Set max retries to 5. | Set MAX_RETRIES to 5.
    Where is parse_lion used? | Where is parse_line used?
    List the note's folder. | List the notes folder.
    List the old photos folder. | List the old_photos folder.
    switch to feature slash dark mode | switch to feature/dark-mode
    打开会议记要点MD | 打开会议纪要.md
    读一下会意纪要。 | 读一下会议纪要。
    运行 sensor reader 点 py | 运行 sensor_reader.py
    运行orders点派。 | 运行orders.py。
"""
NEW = """
    Create Hello dot pie that prints hello world. | Create hello.py that prints hello world.
    Create Hello, Pi and run it. | Create hello.py and run it.
    Create.hello.py. that prints it | Create hello.py that prints it
    Write a script, callitclock.py, for me. | Write a script, call it clock.py, for me.
    Make a file namedlease.txt | Make a file named lease.txt
    Add a function to underscore celsius. | Add a function to_celsius.
    I need mile's underscore to underscore meter's here. | I need miles_to_meters here.
    Add a check underscore in underscore time function | Add a check_in_time function
    Make a file called guest's dot text | Make a file called guests.txt
    Make a file called To Do.txt | Make a file called todo.txt
    Make a file called shopping list dot text | Make a file called shopping_list.txt
    Rename orders dot pie to old underscore orders dot pie. | Rename orders.py to old_orders.py.
    Write week dash two dot M D with a plan. | Write week-2.md with a plan.
    Create a file called A B C dot T X T. | Create a file called abc.txt.
    Copy pantry.txt to pantry two dot text | Copy pantry.txt to pantry2.txt
    Save it as Notes slash Ideas dot MD | Save it as notes/ideas.md
    Create Config dot Jason | Create config.json
    Save it as note slash ideas dot MD | Save it as notes/ideas.md
    Make a new folder, note slash ideas dot MD | Make a new folder, note/ideas.md
    Make a folder and save it as Notes slash ideas.md | Make a folder and save it as notes/ideas.md
    Create a.md in the old photo folder | Create a.md in the old_photos folder
    Make a copy in that folder as note/ideas.md | Make a copy in that folder as notes/ideas.md
    Run ./order.py | Run ./orders.py
    Copy ~/order.py and order.py | Copy ~/order.py and orders.py
    Make a folder called build slash output | Make a folder called build/output
    Write a function is even in maths.py | Write a function is_even in maths.py
    Make backup.sh.that prints done | Make backup.sh that prints done
    Save it as landlord letter dot M D. | Save it as landlord_letter.md.
    Save that as Test Results dot text and open it | Save that as test_results.txt and open it
    Save the summary to weekly sales report.md | Save the summary to weekly_sales_report.md
    Write it into packing list dot text | Write it into packing_list.txt
    Rename orders dot pie to old orders dot pie | Rename orders.py to old_orders.py
    Copy pantry.txt to spare pantry.txt | Copy pantry.txt to spare_pantry.txt
    Save it as sensor reader notes.md | Save it as sensor_reader_notes.md
    Save it to sensor reader dot pie | Save it to sensor_reader.py
    新建 hello 点 py | 新建 hello.py
    新建 my 下划线 notes 点 T X T | 新建 my_notes.txt
    建个文件叫通知点txt | 建个文件叫通知.txt
"""
UNTOUCHED = """
    Create order.py with a class.
    Make a new file named prices.py
    Rename user_service.py to userservice.py
    Copy orders.py to orders2.py
    Save it to notes/meetings.md
    新建一个会议记录.md
    Make a folder called note and save it as note/ideas.md
    Create a note directory and move meeting.md to note/meeting.md
    Create note/ideas.md in a new folder
    Make a folder called old photo and move pantry.txt to the old photo folder
    mkdir note and touch note/a.md
    mkdir old_photo
    新建文件夹 note，存到 note/ideas.md
    Delete ../order.py
    Read /tmp/meeting.md
    Open ~/Documents/Report.pdf
    Write a script to parse data.csv
    Save it to my pantry.txt
    Save it to the file ideas.md
    Save it as plain text ideas.txt
    Copy a.txt to replace b.txt
    Move a.txt to notes b.txt
    Copy the code to run later.py
    Save it and go to release notes.md
    Translate it into French ideas.md
    Save it as seen on example.com
    Delete report2.txt
    In order.py, write a function that sorts.
    Delete orders.db
    Read test_printing_press.py
    Count the .py files and show .env
    What does __init__.py do?
    存成要点.md
    copy 一下 orders.py
    Read price.py
    Read orders.txt
    Read notes/budget.md
    List files in this folder.
    Tell me how to bake an apple pie.
    Empty my shopping cart.
    Write a script that prints hello world.
    Check that it is valid.
    Read me the total of the orders.
    What is pi to five places?
    Add a dash of salt and slash the prices.
    We must underscore the point.
    The red dot is on the left.
    Open apple.com and call orders.append
    It costs 3.50, i.e. too much.
    Write a function that adds two numbers in calc.py
    Create 3 notes in the new folder.
    Remember that my sister is called Mary Jane.
    我有点累，三点开会议。
    快点 commit 一下
    帮我 commit 一下 README
"""


@pytest.mark.parametrize(("heard", "meant"), cases(KNOWN) + cases(NEW))
def test_names_come_out_as_meant(heard, meant):
    assert vocabulary().resolve(heard)[0] == meant


@pytest.mark.parametrize(("heard",), cases(UNTOUCHED))
def test_ordinary_words_and_other_names_are_left_alone(heard):
    assert vocabulary().resolve(heard) == (heard, {})


def in_chinese(*more):
    made = Vocabulary(Settings())
    made.know(Names(files=("待办.md", "var/日志.txt", "公式.md", "收集.md", "main.py", *more)))()
    return made


SHORT = """
    在代办里加一条找人代办签证。 | 在待办里加一条找人代办签证。
    代办里还有什么？ | 待办里还有什么？
    把代办的第三行删掉。 | 把待办的第三行删掉。
    帮我读一下日治。 | 帮我读一下日志。
    显示日治的最后十行。 | 显示日志的最后十行。
    把代办护照加到代办里。 | 把代办护照加到待办里。
"""
NOT_SHORT = """
    公司里有多少人？
    打开手机。
    搜索代办。
    删掉代办。
    新建一个文件叫代办。
    把攻势加到生词里。
    记住日治里没有这一段。
    记住把钱加到代办里。
    在待办里加一条，打开日治。
    读一下日治时期的历史。
"""


@pytest.mark.parametrize(("heard", "meant"), cases(SHORT) + [(said, said) for (said,) in cases(NOT_SHORT)])
def test_a_short_chinese_name_is_resolved_only_where_a_file_is_called_for(heard, meant):
    assert in_chinese().resolve(heard)[0] == meant


def test_a_short_chinese_name_is_not_resolved_in_doubt_or_in_dictation():
    mine = in_chinese("攻势.md")
    assert mine.resolve("打开日治") == ("打开日志", {"日治": "日志"})
    assert mine.resolve("打开攻势")[1] == mine.resolve("打开公事")[1] == {}
    mine.observe(events.ModesChanged(speak=False, dictate="clipboard"))
    assert mine.resolve("打开日治")[1] == {}


def test_dictated_words_stay_words_unless_they_are_called_code():
    mine = vocabulary()
    mine.observe(events.ModesChanged(speak=False, dictate="clipboard"))
    assert mine.resolve("Parse line by line")[0] == "Parse line by line"
    assert mine.resolve("See the parse line function")[0] == "See the parse_line function"


def test_chinese_names_are_hinted_in_sentences_and_the_rest_in_a_list():
    hints = in_chinese("草稿.md", "周报.md").hints("zh")
    assert hints.startswith("main.py、周报.md。读一下待办。在日志里加一条。")


def test_it_says_what_was_resolved():
    assert vocabulary().resolve("Find parse line in sensor reader dot pie")[1] == {
        "parse line": "parse_line",
        "sensor reader.py": "sensor_reader.py",
    }


def test_it_says_when_a_new_file_was_put_in_a_folder_that_sounds_alike():
    assert vocabulary().resolve("Save it as note slash ideas dot MD")[1] == {"note/ideas.md": "notes/ideas.md"}
    assert vocabulary().resolve("Save it as Notes slash Ideas dot MD")[1] == {}


@given(st.lists(st.sampled_from([*" ".join((KNOWN, NEW, UNTOUCHED)).split(), ".", "/", "点", "\n"]), max_size=12))
def test_any_words_give_text(words):
    for gap in (" ", ""):
        assert bool(vocabulary().resolve(gap.join(words))[0]) == bool(words)


def test_the_word_list_guides_and_resolves():
    mine = vocabulary(words=["Kubernetes", "PyTorch"])
    assert "Kubernetes" in mine.hints("en")
    assert mine.resolve("Is pie torch on cuber netties?")[0] == "Is PyTorch on Kubernetes?"


def test_hints_stay_short_in_a_large_workspace():
    large = Vocabulary(Settings())
    large.know(Names(files=tuple(f"part{number}/module_{number}.py" for number in range(5000))))()
    assert "part0/module_0.py" in large.hints("en")
    assert len(large.hints("en")) < 600
    assert large.resolve("open module 4321 dot pie")[0] == "open module_4321.py"


def test_a_name_with_a_space_that_exists_keeps_it():
    mine = Vocabulary(Settings())
    mine.know(Names(files=("landlord letter.md",)))()
    assert mine.resolve("Save it as landlord letter dot M D")[0] == "Save it as landlord letter.md"


def test_the_rare_names_of_the_latest_read_are_hinted_in_a_small_room(sayso_home):
    mine, files = vocabulary(), set(sayso_home.rglob("*"))
    usual = mine.hints("en")

    def after(text, tool="read_file", status="done"):
        mine.observe(events.ToolStarted(id="1", tool=tool, title="", path="a.txt"))
        mine.observe(events.ToolOutput(id="1", text=text))
        mine.observe(events.ToolFinished(id="1", status=status))
        return mine.hints("en", is_common)

    hints = after("Tenancy\nThis tenancy, like this, is with Mrs. Okafor from Tuesday.\n- Siobhan has a key")
    assert ", Okafor, Siobhan." in hints and len(hints) == len(usual + ", Okafor, Siobhan")
    assert after("Priya", tool="run_command") == after("Priya", status="failed") == hints
    crowd = after("Ask " + " and ".join(f"Okonkw{letter}" for letter in "abcdefghij"))
    assert crowd.count("Okonkw") == 5 and "Okafor" not in crowd
    mine.observe(events.WorkspaceChanged(path="/elsewhere"))
    assert mine.hints("en") == usual and set(sayso_home.rglob("*")) == files


def is_common(word):
    return word in ("Mrs", "Tuesday", "Thursday", "June", "Joan", "公式")


@pytest.mark.parametrize(
    ("heard", "corrected", "later", "meant"),
    [
        ("Create fizzbers.py and run it.", "Create fizzbuzz.py and run it.", "Write fizzbers.py", "Write fizzbuzz.py"),
        ("Ask Preeya about Tuesday", "Ask Priya about Thursday", "Preeya, on Tuesday", "Priya, on Tuesday"),
        ("Tell Mrs. Aka for now.", "Tell Mrs. Okafor now.", "Is Mrs. Akafer in?", "Is Mrs. Okafor in?"),
        ("告诉章薇", "告诉张威", "章薇来了", "张威来了"),
    ],
)
def test_a_corrected_name_is_learned_for_good(heard, corrected, later, meant):
    vocabulary().learn(heard, corrected, is_common)
    assert vocabulary().resolve(later)[0] == meant


CHANGES_OF_MIND = """
    Run pricing.py | Run test_pricing.py
    Create cats.txt | Create invoice.md
    Create cats.json | Create dogs.json
    Create plan.txt | Create plan.md
    Create draft1.txt | Create draft2.txt
    Read the sail notes | Read the sale notes
    Meet on Tuesday | Meet on Thursday
    It is in June | It is in Juneau
    Email Marguerite | Email Bartholomew
    Uncompress it. Unzip it | Uncompress it. Unzipped it
    Add a well known fact | Add a well-worn fact
    明天开始 | 明天考试
    写个公式 | 写个工事
"""


@pytest.mark.parametrize(("heard", "corrected"), cases(CHANGES_OF_MIND))
def test_a_change_of_mind_is_not_learned(sayso_home, heard, corrected):
    vocabulary().learn(heard, corrected, is_common)
    assert not (sayso_home / "corrections.json").exists()


def test_private_mode_learns_without_storing(sayso_home):
    mine = vocabulary(private=True)
    mine.learn("Email she vaughn", "Email Shivaun", is_common)
    assert mine.resolve("Tell she vaughn")[0] == "Tell Shivaun"
    assert not (sayso_home / "corrections.json").exists()


def test_corrections_that_cannot_be_read_are_set_aside_and_never_overwritten(sayso_home):
    slips = {b'{"pie torch": "PyTorch",}', b'["PyTorch"]', b"\xff"}
    for slip in slips:
        (sayso_home / "corrections.json").write_bytes(slip)
        vocabulary().learn("Email she vaughn", "Email Shivaun", is_common)
        assert vocabulary().resolve("Tell she vaughn")[0] == "Tell Shivaun"
    assert {file.read_bytes() for file in sayso_home.glob("corrections.invalid-*.json")} == slips


def test_paths_are_indexed_once_while_the_symbols_come_and_go(monkeypatch):
    mine, paths = Vocabulary(Settings()), Names(files=NAMES.files, folders=NAMES.folders)
    mine.know(paths)()
    monkeypatch.delattr("sayso.voice.lexicon._Paths")
    said = "what does parse line do in sensor reader dot pie"
    for names, symbol in ((NAMES, "parse_line"), (paths, "parse line")):
        mine.know(names)()
        assert mine.resolve(said)[0] == f"what does {symbol} do in sensor_reader.py"
