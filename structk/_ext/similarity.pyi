from structk.arrays import Floats, Integers

class Similarity:
    def __init__(self, query_words: Integers, member_words: Integers) -> None: ...

class Listed(Similarity):
    def __init__(
        self,
        query_words: Integers,
        member_words: Integers,
        starts: Integers,
        columns: Integers,
        values: Floats,
    ) -> None: ...

class Cosines(Similarity):
    def __init__(
        self,
        query_words: Integers,
        member_words: Integers,
        queries: Floats,
        members: Floats,
        threshold: float,
    ) -> None: ...

class CosineRows(Cosines):
    def __init__(
        self,
        query_words: Integers,
        member_words: Integers,
        queries: Floats,
        members: Floats,
        threshold: float,
        budget: int,
    ) -> None: ...
