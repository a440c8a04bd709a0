"""Training in the background, so that it goes on while its owner looks at other pages."""

from concurrent.futures import CancelledError, ThreadPoolExecutor
from threading import Event

from cvd_core.training.dataset import Dataset
from cvd_core.training.validation import Protocol, train


class TrainingJob:
    """`future` gives the trained model. Cancelling takes effect when the current fold ends."""

    def __init__(self, dataset: Dataset, protocol: Protocol) -> None:
        self.dataset, self.protocol = dataset, protocol
        self.done, self.total = 0.0, protocol.folds * protocol.repeats + 1.0
        self._cancelled = Event()
        executor = ThreadPoolExecutor(1)
        self.future = executor.submit(train, dataset, protocol, self._report)
        executor.shutdown(wait=False)

    def cancel(self) -> None:
        self._cancelled.set()

    def _report(self, done: float, total: float) -> None:
        if self._cancelled.is_set():
            raise CancelledError
        self.done, self.total = done, total
