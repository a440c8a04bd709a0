"""Cardiac MRI: open a study, review and correct its contours, and read the measurements."""

from cvd_ui.mri import opening
from cvd_ui.session import current_case

case = current_case()
opening.open_waiting(case)
if case.mri is None:
    opening.draw_start()
else:
    from cvd_ui.mri import workspace

    workspace.draw(case, case.mri)
