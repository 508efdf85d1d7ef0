"""Large made-up workspaces."""


def grow(root, start, end):
    """Source-like files of about 1 kB, twenty to a folder."""
    for number in range(start, end):
        folder = root / f"package{number // 1000}" / f"module{number // 20}"
        if number % 20 == 0:
            folder.mkdir(parents=True)
        (folder / f"file{number}.py").write_text(f"def find_{number}_items(value):\n    return value + 1\n\n" * 20)
