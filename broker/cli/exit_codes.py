"""The exit codes, and which one each error gets. Scripts depend on them, so they never change."""

from enum import IntEnum


class Code(IntEnum):
    DONE = 0
    FAILED = 1
    USAGE = 2
    NO_CAPACITY = 3
    NOT_FOUND = 4
    NOT_ALLOWED = 5
    CONFLICT = 6
    UNREACHABLE = 7
    UNDECIDED = 8
    INTERRUPTED = 130


MEANINGS = {
    Code.DONE: "Done",
    Code.FAILED: (
        "A value, file or setting was refused, a question was answered no, or anything else failed"
    ),
    Code.USAGE: "The command line is malformed",
    Code.NO_CAPACITY: "No capacity: nothing matches, another was first, or a limit is reached",
    Code.NOT_FOUND: "There is no such object",
    Code.NOT_ALLOWED: "The token is unknown, or its role may not do this",
    Code.CONFLICT: (
        "The object's state does not allow it: an expired hold, a risen price, a peer in use, "
        "a seller that offers no handover"
    ),
    Code.UNREACHABLE: "The broker or a peer gave no usable answer",
    Code.UNDECIDED: "The outcome is not known yet. The error says how to find out",
    Code.INTERRUPTED: "Interrupted. What the broker has started carries on",
}
"""The manual's table of exit codes is generated from this."""

BY_PROBLEM_CODE = {
    "candidate-unavailable": Code.NO_CAPACITY,
    "limit-exceeded": Code.NO_CAPACITY,
    "not-found": Code.NOT_FOUND,
    "unauthenticated": Code.NOT_ALLOWED,
    "forbidden": Code.NOT_ALLOWED,
    "conflict": Code.CONFLICT,
    "hold-expired": Code.CONFLICT,
    "price-changed": Code.CONFLICT,
    "not-supported": Code.CONFLICT,
    "peer-unreachable": Code.UNREACHABLE,
    "overloaded": Code.UNREACHABLE,
}


class CommandError(Exception):
    """A command did not reach its goal, although the broker refused no request."""

    def __init__(self, message: str, code: Code = Code.FAILED) -> None:
        super().__init__(message)
        self.code = code


def exit_code_for(problem_code: str | None) -> Code:
    return BY_PROBLEM_CODE.get(problem_code or "", Code.FAILED)
