from support.engine import Client


async def test_a_request_becomes_cards_then_a_file_and_output(workspace):
    async with Client(workspace, "print('hi')", role="coder") as sayso:
        turn = await sayso.ask("create hello.py that prints hi, and run it")
    assert turn.tools == ["create_file", "run_command"]
    assert turn.status == "done" and turn.output.endswith("hi\n")
