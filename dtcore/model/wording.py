"""The one way in which a rule is put into words, as plain text or with markup."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from dtcore.model.split import Condition

Terms = Iterable[Condition | str]
ALWAYS, OTHERWISE, ALL_ROWS = "ALWAYS", "OTHERWISE", "ALL TRAINING ROWS:"
"""What stands before an outcome without conditions: of a lone leaf, a default rule, a root."""


@dataclass(frozen=True)
class Wording:
    """`keyword` dresses IF, AND and so on. `term` dresses a condition, which is the user's text."""

    keyword: Callable[[str], str] = str
    term: Callable[[str], str] = str

    def premise(self, terms: Terms) -> str:
        texts = (term if isinstance(term, str) else term.text() for term in terms)
        return f" {self.keyword('AND')} ".join(map(self.term, texts))

    def rule(self, terms: Terms, outcome: str, bare: str = ALWAYS) -> str:
        """`outcome` is used as it is, so in markup the caller escapes it."""
        premise = self.premise(terms)
        return self._if(premise, outcome) if premise else f"{self.keyword(bare)} {outcome}"

    def any_of(self, alternatives: Sequence[Terms], outcome: str) -> str:
        premises = [self.premise(terms) for terms in alternatives]
        if len(premises) > 1:
            premises = [f"({premise})" for premise in premises]
        return self._if(f" {self.keyword('OR')} ".join(premises), outcome)

    def _if(self, premise: str, outcome: str) -> str:
        return f"{self.keyword('IF')} {premise} {self.keyword('THEN')} {outcome}"


PLAIN, PROSE = Wording(), Wording(str.lower)
