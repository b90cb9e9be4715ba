format_version: 1
sampler: random
methods:
  scp-ecoc:
    code: {choice: [exhaustive, random]}
    code_length: {integer: [4, 9], when: {code: random}}
    gamma: {loguniform: [0.1, 10], default: 1}
  lsdhtl-wia: {lambda: 0.1}
  kernel-ridge: {scaling: unit}
  extra-trees: {trees: 3}
  svm-ecoc:
