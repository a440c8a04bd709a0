"""From DICOM files to a study: images, then loops of one slice, then stacks, then the grid."""
