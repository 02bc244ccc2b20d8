"""Mutation testing: which small changes to the source does no test notice?

    python -m campaigns.mutation oipac_verify/verifier/cube/*.py --tests tests/cube

Function bodies are changed in memory, in a process forked for each mutant, so no file is touched
and nothing is imported twice. A mutant meets only the tests that reach its line, likeliest killers
first. Tests that start another Python do not see it. Needs `os.fork`, after which Polars hangs.
"""

import argparse
import ast
import copy
import gc
import mmap
import os
import resource
import signal
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import accumulate
from pathlib import Path
from random import Random
from types import CodeType, FrameType, FunctionType
from typing import Any

import hypothesis
import pytest
from _pytest.runner import runtestprotocol

__all__ = ["Mutant", "mutants"]

_PAIRS = [
    *((ast.Lt, ast.LtE), (ast.Gt, ast.GtE), (ast.Eq, ast.NotEq), (ast.In, ast.NotIn)),
    *((ast.Is, ast.IsNot), (ast.Add, ast.Sub), (ast.LShift, ast.RShift), (ast.And, ast.Or)),
    (ast.BitAnd, ast.BitOr),
]
_OPERATORS: dict[type, type] = {
    **dict(_PAIRS),
    **{second: first for first, second in _PAIRS},
    **dict.fromkeys((ast.Div, ast.FloorDiv, ast.Mod, ast.Pow), ast.Mult),
    **{ast.Mult: ast.Add, ast.BitXor: ast.BitOr},
}
_NAMES = {"min": "max", "any": "all", "argmin": "argmax", "minimum": "maximum", "floor": "ceil"}
_NAMES |= {second: first for first, second in _NAMES.items()}
_NAMES |= {"REFUTED": "HOLDS", "UNDECIDED": "HOLDS"}
_MEMORY = 2**33


@dataclass(frozen=True)
class Mutant:
    """One expression or statement of a function, and what replaces it."""

    path: Path
    tree: ast.Module
    node: ast.expr | ast.stmt
    replacement: ast.AST

    def __str__(self) -> str:
        before, after = (ast.unparse(node) for node in (self.node, self.replacement))
        return f"{os.path.relpath(self.path)}:{self.node.lineno}: {before:.90}  ->  {after:.90}"

    def install(self, functions: list[FunctionType]) -> None:
        """Give the live functions of this file the mutated code."""
        replacement = ast.copy_location(self.replacement, self.node)
        tree = ast.fix_missing_locations(copy.deepcopy(self.tree, {id(self.node): replacement}))
        codes = {_key(code): code for code in _nested(compile(tree, self.path, "exec"))}
        for function in functions:
            code = codes.get(_key(function.__code__))
            if code and code.co_freevars == function.__code__.co_freevars:
                function.__code__ = code
                getattr(function.__globals__.get(function.__name__), "cache_clear", bool)()


def mutants(path: Path) -> Iterator[Mutant]:
    """Every mutant of one file."""
    tree = ast.parse(path.read_text(encoding="utf-8"))
    functions = (node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef))
    nodes = (node for function in functions for line in function.body for node in _walk(line))
    for node in dict.fromkeys(nodes):
        if isinstance(node, ast.expr | ast.stmt):
            yield from (Mutant(path, tree, node, other) for other in _replacements(node))


def _walk(node: ast.AST) -> Iterator[ast.AST]:
    """The nodes below this one, apart from the wording of errors."""
    yield node
    if not isinstance(node, ast.Raise):
        for child in ast.iter_child_nodes(node):
            yield from _walk(child)


def _replacements(node: Any) -> Iterator[ast.AST]:
    def changed(**fields: Any) -> Any:
        return type(node)(**dict(ast.iter_fields(node)) | fields)

    match node:
        case ast.Compare(ops=ops):
            for i, op in enumerate(ops):
                yield changed(ops=[*ops[:i], _OPERATORS[type(op)](), *ops[i + 1 :]])
        case ast.BinOp(op=op) | ast.AugAssign(op=op) | ast.BoolOp(op=op) if type(op) in _OPERATORS:
            yield changed(op=_OPERATORS[type(op)]())
        case ast.UnaryOp(operand=operand):
            yield operand
        case ast.Constant(value=bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(value=int(value)):
            yield ast.Constant(value + 1)
        case ast.Name(id=name, ctx=ast.Load()) if name in _NAMES:
            yield changed(id=_NAMES[name])
        case ast.Attribute(attr=name) if name in _NAMES:
            yield changed(attr=_NAMES[name])
        case ast.Call(func=ast.Name(id="range"), args=[stop]):
            yield changed(args=[ast.Constant(1), stop])
            yield changed(args=[ast.BinOp(stop, ast.Sub(), ast.Constant(1))])
        case ast.Raise() | ast.Expr(value=ast.Call()):
            yield ast.Pass()
        case ast.Expr(value=ast.Yield() | ast.YieldFrom()):
            yield ast.Expr(ast.YieldFrom(ast.Tuple([], ast.Load())))


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)


def _key(code: CodeType) -> tuple[str, int]:
    return code.co_qualname, code.co_firstlineno


@dataclass(eq=False)
class _Campaign:
    """A pytest plugin that replaces the loop over the tests."""

    chosen: list[Mutant]
    slowest: float
    budget: float
    reaching: dict[tuple[str, int], set[pytest.Item]] = field(
        default_factory=lambda: defaultdict(set)
    )
    seconds: dict[pytest.Item, float] = field(default_factory=dict)

    def pytest_collection(self) -> None:
        quick = hypothesis.settings(phases=[hypothesis.Phase.explicit, hypothesis.Phase.generate])
        hypothesis.settings.register_profile("unshrunk", quick)
        hypothesis.settings.load_profile("unshrunk")

    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        files = {str(mutant.path) for mutant in self.chosen}
        for test in session.items:
            self.trace(test, files)
        functions = [f for f in gc.get_objects() if type(f) is FunctionType]
        live = {name: [f for f in functions if f.__code__.co_filename == name] for name in files}
        gc.freeze()
        # A test that fails after a fork with nothing changed would seem to kill every mutant.
        for test in [test for test in self.seconds if self.first_failure([test], None, [])]:
            print(f"left out, as it fails when forked: {test.nodeid}")
            del self.seconds[test]
        tally: Counter[str] = Counter()
        promise = dict.fromkeys(self.seconds, 1.0)  # A test that killed nearby may kill again.
        for mutant in self.chosen:
            reached = self.reaching[str(mutant.path), mutant.node.lineno] & self.seconds.keys()
            tests = sorted(reached, key=lambda test: self.seconds[test] / promise[test])
            spent = accumulate(self.seconds[test] for test in tests)
            tests = tests[: 1 + sum(seconds <= self.budget for seconds in spent)]
            killer = self.first_failure(tests, mutant, live[str(mutant.path)])
            tally[fate := "killed" if killer else "survived" if tests else "unreached"] += 1
            if killer:
                promise = {test: max(1, 0.8 * weight) for test, weight in promise.items()}
                promise[killer] += 200
            else:
                print(f"{fate} {mutant}", flush=True)
        print(f"{tally.total()} mutants: {dict(tally)}")
        return True

    def trace(self, test: pytest.Item, files: set[str]) -> None:
        """Run a test, and note its time and the lines that it reaches."""

        def note(frame: FrameType, *_: object) -> Any:
            if frame.f_code.co_filename not in files:
                return None
            self.reaching[frame.f_code.co_filename, frame.f_lineno].add(test)
            return note

        start = time.process_time()
        sys.settrace(note)
        failed = _fails(test)
        sys.settrace(None)
        seconds = time.process_time() - start
        if failed or seconds > self.slowest:
            print(f"left out, as it {'fails' if failed else 'is slow'}: {test.nodeid}")
        else:
            self.seconds[test] = seconds

    def first_failure(
        self, tests: list[pytest.Item], mutant: Mutant | None, live: list[FunctionType]
    ) -> pytest.Item | None:
        if not tests:
            return None
        running = memoryview(mmap.mmap(-1, 4)).cast("i")  # Shared with the child.
        if child := os.fork():
            return tests[running[0]] if os.waitpid(child, 0)[1] else None
        passed = False
        try:
            resource.setrlimit(resource.RLIMIT_AS, (_MEMORY, _MEMORY))
            signal.signal(signal.SIGALRM, signal.SIG_DFL)
            if mutant:
                mutant.install(live)
            for running[0], test in enumerate(tests):
                # Processor time ends a loop on a busy machine; the clock ends a deadlock.
                signal.setitimer(signal.ITIMER_PROF, 2 + 3 * self.seconds[test])
                signal.alarm(10 + int(30 * self.seconds[test]))
                if _fails(test):
                    break
            else:
                passed = True
        finally:
            os._exit(not passed)


def _fails(test: pytest.Item) -> bool:
    return any(report.failed for report in runtestprotocol(test, log=False))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--tests", nargs="+", required=True)
    parser.add_argument("--count", type=int, help="try a sample of this many mutants")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--slowest", type=float, default=5, help="skip tests of more seconds")
    parser.add_argument("--budget", type=float, default=60, help="seconds of tests for a mutant")
    parser.add_argument("--again", type=Path, help="try only the mutants named in this output")
    arguments = parser.parse_args()
    chosen = [mutant for path in arguments.files for mutant in mutants(path.resolve())]
    if arguments.again:
        earlier = arguments.again.read_text(encoding="utf-8")
        chosen = [mutant for mutant in chosen if f" {mutant}\n" in earlier]
    if arguments.count and arguments.count < len(chosen):
        places = Random(arguments.seed).sample(range(len(chosen)), arguments.count)
        chosen = [chosen[place] for place in sorted(places)]
    options = ["-q", "--tb=no", "-p", "no:cacheprovider", "--disable-warnings", *arguments.tests]
    sys.exit(pytest.main(options, plugins=[_Campaign(chosen, arguments.slowest, arguments.budget)]))


if __name__ == "__main__":
    main()
