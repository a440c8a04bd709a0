"""Training in the background, so that it goes on while its owner looks at other pages."""

from concurrent.futures import CancelledError, Future
from threading import Event, Thread

from cvd_core.systems.trained import TrainedModel
from cvd_core.training.dataset import Dataset
from cvd_core.training.validation import Protocol, train


class TrainingJob:
    """`future` gives the trained model. Cancelling takes effect when the current fold ends.

    The thread is a daemon, unlike an executor's, so that the server can stop in the middle of a long fit.
    """

    def __init__(self, dataset: Dataset, protocol: Protocol) -> None:
        self.dataset, self.protocol = dataset, protocol
        self.done, self.total = 0.0, protocol.folds * protocol.repeats + 1.0
        self.future: Future[TrainedModel] = Future()
        self._cancelled = Event()
        Thread(target=self._run, name="training", daemon=True).start()

    def cancel(self) -> None:
        self._cancelled.set()

    def _run(self) -> None:
        try:
            self.future.set_result(train(self.dataset, self.protocol, self._report))
        except Exception as error:
            self.future.set_exception(error)

    def _report(self, done: float, total: float) -> None:
        if self._cancelled.is_set():
            raise CancelledError
        self.done, self.total = done, total
