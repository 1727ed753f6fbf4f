"""Small words that lines may share after their rhyme, as a ghazal's lines share a radif."""

REFRAINS = frozenset(
    """hai hain hoon ho tha thi the hoga hogi honge nahi mein se ko pe par ne ka ki ke tak bhi hi re
    gaya gayi gaye raha rahi rahe diya liya""".split()  # noqa: SIM905
)
