# To self-train on a table's unlabelled rows, the default spaces gain these parameters. Forests, MMDT and the SVMs
# with a code are too slow to fit again and again, and CDSPP and SHFA label those rows by themselves.
format_version: 1
methods:
  lda: &taught
    self_training: {choice: [2, 0, 4]}
    priors: estimated
  kernel-ridge: *taught
  logistic: *taught
  tb: *taught
  guided-lda: *taught
  scp-ecoc: *taught
  scp-ova: *taught
  hemap: *taught
  dama: *taught
  co-htl: *taught
  hfa: *taught
  lsdhtl-wia:
    classifier: {choice: [lda, extra-trees]}
    self_training: {choice: [2, 0, 4], when: {classifier: lda}}
    priors: estimated
