import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from classifier.features.token_cache import MISSING, TokenCache
from classifier.features.tokens import Tokens

# Alike but for their length or their ending, on both sides of each eight bytes.
TOKENS = st.builds(
    lambda size, ending: "a" * size + ending, st.integers(0, 40), st.text("abé图", min_size=1, max_size=2)
)


@settings(derandomize=True, deadline=None)
@given(st.lists(TOKENS, max_size=60), st.sampled_from([" ", ", ", "\n"]))
def test_tokens_have_the_same_hash_only_if_they_are_the_same(tokens, separator):
    alone = [Tokens.split([token.encode()]).hashes().item() for token in tokens]
    assert Tokens.split([separator.join(tokens).encode()]).hashes().tolist() == alone
    assert len(set(alone)) == len(set(tokens))


def test_a_token_gets_its_own_number_or_none():
    cache, slot = TokenCache(), 5 << 50
    first, rival, other, huge, never = (np.array([n], np.uint64) for n in (slot + 1, slot + 2, 7, 2**60 + 1, 2**63 + 1))
    for token, number in ((first, 3), (rival, 4), (other, 0), (huge, MISSING + 5)):
        cache.put(token, np.array([number], np.int32))
    assert cache.get(np.concatenate([first, rival, other, huge, never])).tolist() == [3, MISSING, 0, MISSING, MISSING]
