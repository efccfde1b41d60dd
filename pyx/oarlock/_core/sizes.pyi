from typing import final

@final
class Sizes: ...
