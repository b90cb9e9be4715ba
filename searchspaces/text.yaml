# On wide sparse data, these replace their namesakes in the built-in default spaces. Scaling the columns would only
# magnify the rare ones, so rows are scaled: to the length that each method's penalties suit.
format_version: 1
methods:
  logistic: {scaling: norm, C: {loguniform: [1, 100], default: 10}}
  tb: &svm {scaling: norm, C: {loguniform: [0.03, 10], default: 0.3}}
  svm-ecoc: *svm
  shfr-ecoc: *svm
  mmdt: {scaling: norm, C_s: {loguniform: [0.05, 3], default: 0.3}}
  # Each round would cost a kernel of all rows.
  kernel-ridge: &untaught {scaling: unit, self_training: 0}
  hfa: *untaught
  lsdhtl-wia: {scaling: unit, classifier: lda}
  scp-ecoc: &scp
    scaling: norm
    alpha_s: {loguniform: [1.0e-5, 1.0e-3], default: 1.0e-4}
    alpha_t: {loguniform: [1.0e-5, 1.0e-3], default: 1.0e-4}
    beta: {loguniform: [3, 100], default: 20}
    gamma: {loguniform: [0.1, 3], default: 1}
  scp-ova: *scp
  lda: &rows {scaling: unit}
  guided-lda: *rows
  cdspp: *rows
  hemap: *rows
  dama: *rows
  co-htl: *rows
  shfa: *rows
