"""The stated limits on input, each set well above what users bring."""

from dataclasses import dataclass

from cvd_core.errors import LimitError


@dataclass(frozen=True)
class Limit:
    what: str
    most: int

    def check(self, amount: float, source: str) -> None:
        """Refuse `source` if `amount` is past this limit."""
        if amount > self.most:
            raise LimitError(f"{source} has {amount:,.0f} {self.what}; the limit is {self.most:,}.")


FILE_BYTES = Limit("bytes", 1024**3)
UNPACKED_BYTES = Limit("bytes when unpacked", 2 * 1024**3)
FILES = Limit("files", 20_000)
VOXELS = Limit("voxels", 500_000_000)
ROWS = Limit("rows", 2_000_000)
COLUMNS = Limit("columns", 2_000)
CELLS = Limit("cells", 50_000_000)
DOCUMENT_BYTES = Limit("bytes of workbook or JSON text", 256 * 1024**2)
BUDGET = Limit("evaluations", 1_000_000)
