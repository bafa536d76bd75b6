"""Making a Korean particle suit a word that is put into a labelled row."""

import regex

# Each particle after a final consonant, and after a vowel.
_COPULA_ENDINGS = ("라고", "라는", "라서", "라니", "라면", "랑", "나", "네", "냐", "다", "야", "지")
_PARTICLES = (
    *((f"이{ending}", ending) for ending in _COPULA_ENDINGS),
    ("이에요", "예요"), ("으로", "로"), ("은", "는"), ("이", "가"), ("을", "를"), ("과", "와"), ("아", "야"),
)  # fmt: skip
_PARTICLE_PAIR = {form: pair for pair in _PARTICLES for form in pair}
_PARTICLE = regex.compile(rf"({'|'.join(sorted(_PARTICLE_PAIR, key=len, reverse=True))})(?=[도는요]?(?![가-힣]))")
_FINAL_RIEUL = 8


def agree_particle(word: str, after: str) -> str:
    """`after`, with an opening Korean particle made to suit the word before it."""
    particle = _PARTICLE.match(after)
    if not particle or not "가" <= word[-1:] <= "힣":
        return after
    after_consonant, after_vowel = _PARTICLE_PAIR[particle[1]]
    final = (ord(word[-1]) - ord("가")) % 28
    takes_vowel_form = final == 0 or (final == _FINAL_RIEUL and after_vowel == "로")
    return (after_vowel if takes_vowel_form else after_consonant) + after[particle.end() :]
