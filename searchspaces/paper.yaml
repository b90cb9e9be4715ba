# The grid of Xiao and Guo: 3,125 settings for each code. The paper has no intercept and does not say how it
# scales its features. Its m (20 or 100) exceeds the number of classes, so it limits nothing and is left out.
format_version: 1
methods:
  scp-ecoc:
    code: exhaustive
    <<: &grid
      alpha_s: [0.01, 0.1, 1, 10, 100]
      alpha_t: [0.01, 0.1, 1, 10, 100]
      beta: [1, 2, 5, 10, 100]
      gamma: [0.01, 0.1, 1, 10, 100]
      eta: [0.01, 0.1, 1, 10, 100]
      fit_intercept: false
      tol: 0.00001
      scaling: scale
  scp-ova: *grid
