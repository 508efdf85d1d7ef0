# Every target does the set-up that it needs, given only Python 3.11 or later.

PREFIX ?= $(HOME)/.local
# What `make install` installs: this folder, a wheel or a git URL.
SOURCE ?= .

BIN := .venv/bin
INSTALLED := $(PREFIX)/lib/sayso

.PHONY: run test test-real lint install uninstall

run: .venv/.for-running
	@$(BIN)/sayso $(ARGS)

test: lint
	$(BIN)/pytest --ignore=tests/real $(ARGS)

# The first fixture may download gigabytes, which is no part of a test's time limit.
test-real: .venv/.for-testing
	$(BIN)/pytest tests/real -o timeout_func_only=true $(ARGS)

lint: .venv/.for-testing
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/pyright
	$(BIN)/lint-imports

install:
	rm -rf build
	sh scripts/install.sh "$(INSTALLED)" "$(SOURCE)"
	mkdir -p "$(PREFIX)/bin"
	ln -sf "$(INSTALLED)/bin/sayso" "$(PREFIX)/bin/sayso"
	@echo "Installed $(PREFIX)/bin/sayso"
	@case ":$$PATH:" in *":$(PREFIX)/bin:"*) ;; *) echo "Add $(PREFIX)/bin to your PATH." ;; esac

uninstall:
	rm -rf "$(INSTALLED)" "$(PREFIX)/bin/sayso"

.venv/.for-running: pyproject.toml
	sh scripts/install.sh .venv --editable .
	@touch $@

.venv/.for-testing: pyproject.toml
	sh scripts/install.sh .venv --editable '.[dev]'
	@touch $@ .venv/.for-running
