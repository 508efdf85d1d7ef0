"""Several requests in a row, and files to make them about."""

from support.engine import Client

LISTS = {"shopping.txt": "tea\nred onions\n", "jobs.md": "# Jobs\n\n- Fix the gate\n- Paint the shed\n- Ring the vet\n"}
LETTER = "Dear Jo,\n\nThe tap leaks.\n\nBest regards,\n[Your Name]"


async def after(workspace, files, *requests, replies=(), role="coder"):
    """Every file's text after the requests."""
    async with Client(workspace, *replies, role=role, files=files) as sayso:
        for request in requests:
            await sayso.ask(request)
    paths = [path for path in workspace.rglob("*") if path.is_file() and "__pycache__" not in path.parts]
    return {path.relative_to(workspace).as_posix(): path.read_text() for path in paths}
