"""The tools that come with Sayso."""

from .arranging import copy_file, delete_file, make_folder, move_file
from .base import Tool
from .desktop import open_item
from .reading import list_files, read_file
from .search import search_files
from .shell import run_command, run_snippet
from .undo.tool import undo
from .writing import append_file, create_file, edit_file, revise_draft, write_file


def builtin_tools() -> dict[str, Tool]:
    reading = (list_files, read_file, search_files)
    writing = (create_file, append_file, write_file, edit_file, revise_draft)
    arranging = (move_file, copy_file, delete_file, make_folder)
    return {tool.name: tool for tool in (*reading, *writing, *arranging, undo, run_command, run_snippet, open_item)}
