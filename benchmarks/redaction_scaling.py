"""Checks that redaction takes linear time on repetitive text, where patterns tend to backtrack.

python -m benchmarks.redaction_scaling
"""

import sys
import time

from sampler.redaction import RedactionSettings, Redactor

SMALL, LARGE = 20_000, 160_000
UNITS = [
    *"aA1 \n\\\"'@.:-%&[王é\u200b",
    *("1 ", "1.", "1-", "a.", "a@", "a:", "::1", "A ", "Aa ", "1 A ", "a dot ", "a at ", "\\n"),
    *("Maya ", "Maya Okafor, ", "my name is ", "password ", "password: ", "password=a", "pin "),
    *("account is is ", "phone 1 ", 'phone"" 1', "zip ", "born 1 ", "token=", "cookie: a=b; "),
    *("12 Oak Street, ", "1 Aa Apt 1 ", "4111 ", "+1", "DE89 ", "sk-", "eyJ", "://a:", "/home/"),
    *("-----BEGIN PRIVATE KEY-----", "[PERSON_0000] ", "[4111111111111111,", "地址市", "电话1"),
]


def main() -> int:
    redactor = Redactor(RedactionSettings(), b"benchmark")

    def seconds_per_megabyte(unit: str, size: int) -> float:
        # Each {} gets another number, so that there are many different values to remember.
        text = "".join(unit.replace("{}", str(n)) for n in range(10**5, 10**5 + size // len(unit)))
        learned: set[int] = set()
        started = time.process_time()
        redactor.sweep(redactor.redact(text, learned), learned)
        return (time.process_time() - started) / len(text) * 1e6

    units = [*UNITS, "account no. {} ", "username: a{}\n"]
    costs = {u: [seconds_per_megabyte(u, size) for size in (SMALL, LARGE)] for u in units}
    for unit, (small, large) in sorted(costs.items(), key=lambda cost: -cost[1][1])[:8]:
        print(f"{unit!r:24} {small:5.1f} s/MB at {SMALL} characters, {large:5.1f} at {LARGE}")
    growing = [unit for unit, (small, large) in costs.items() if large > 3 * small + 0.5]
    print(f"{len(growing)} of {len(units)} texts take more than linear time", *map(repr, growing))
    return int(bool(growing))


if __name__ == "__main__":
    sys.exit(main())
