format_version: 1
methods:
  scp-ecoc:
    alpha_s: {loguniform: [0.001, 100], default: 0.1}
    alpha_t: {loguniform: [0.001, 100], default: 0.1}
    beta: {loguniform: [1, 100], default: 10}
    gamma: {loguniform: [0.001, 1], default: 0.1}
    gamma_per_bit: true
    eta: {loguniform: [0.01, 100], default: 0.1}
    code: {choice: [exhaustive, random]}
    code_length: {integer: [10, 500], log: true, when: {code: random}}
    tol: 0.00001
    scaling: {choice: [standard, scale, maxabs, unit]}
