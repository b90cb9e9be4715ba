"""Semi-supervised subspace co-projection (SCP)."""

from typing import Any, ClassVar

import numpy as np

from hdatune.errors import listing
from hdatune.methods.base import LinearTransferClassifier, draw_seed
from hdatune.methods.constraints import COUNT, FLAG, NON_NEGATIVE, POSITIVE, STOPPING, Constraint, one_of, optional
from hdatune.methods.domain import Domain
from hdatune.methods.shared.output_codes import CODES, Code, output_code
from hdatune.methods.solvers.scp import DiagonalProblem, minimise
from hdatune.methods.solvers.spectrum import factorise


class SCP(LinearTransferClassifier):
    """Project two domains into one subspace, where they share a linear model of an output code.

    Semi-supervised subspace co-projection (SCP) learns a linear map U from each domain's d features into a subspace of
    m dimensions. An output code gives each class a codeword of K signs, and one linear model W predicts a row's
    codeword from the subspace. Unlabelled rows help to bring the two domains' means together. The subscripts s and t
    stand for the source and the target.

    With ℓ_s and ℓ_t labelled rows X_s and X_t, their codewords Φ_s and Φ_t, and the means μ_s and μ_t of all
    rows, labelled or not, minimise over U_s (d_s × m), U_t (d_t × m) and W (m × K)

        (‖X_s U_s W − Φ_s‖² + β ‖X_t U_t W − Φ_t‖²) / (ℓ_s + β ℓ_t)
        + (α_s/2) ‖U_s‖² + (α_t/2) ‖U_t‖² + (γ/2) ‖W‖² + η ‖μ_s U_s − μ_t U_t‖².

    A row x gets the class whose codeword is nearest to x U_t W. Without a source, its terms and η's vanish.
    A class with no labelled target row shapes the subspace but is never predicted. Input is not scaled.

    Parameters
    ----------
    alpha_s, alpha_t : float, default=0.1
        The ridge penalties α_s and α_t on the source's and the target's projection. Larger values regularise more.
    beta : float, default=1.0
        The weight β of a labelled target row in the loss, where a source row has the weight 1.
    gamma : float, optional
        The ridge penalty γ on the shared linear model W. By default it is K/10.
    eta : float, default=0.1
        The weight η with which the projected means of the two domains are drawn together. At 0 unlabelled rows have no
        effect.
    m : int, optional
        The dimension of the subspace. By default it is large enough to limit nothing, which makes the problem convex.
    code : {"exhaustive", "ova", "random"}, default="exhaustive"
        The output code. Each sign of a codeword answers one split of the classes into two groups. "exhaustive" takes
        every possible split, at no extra cost, "ova" sets each class against all the others, and "random" draws the
        splits.
    code_length : int, optional
        The length K of a random code. The default is ⌈10 log₂ L⌉ for L classes. The other codes ignore it.
    gamma_per_bit : bool, default=False
        Whether to use γ = ``gamma`` · K. The loss grows with K, so one value of ``gamma`` then suits every code.
    fit_intercept : bool, default=True
        Whether to append a constant feature to each domain, so that the scores have an intercept.
    max_iter : int, default=200
        The most sweeps of the solver. A sweep updates each unknown matrix once.
    tol : float, default=1e-8
        The solver stops early when a sweep lowers the objective by less than this share of it.
    random_state : int, RandomState instance or None, default=0
        The seed for a random code. The same integer gives the same model each time.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels of the labelled target rows, sorted.
    objective_ : float
        The objective at the end of the fit.
    objective_history_ : ndarray
        The objective after each sweep.
    n_iter_ : int
        The number of sweeps that were made.
    source_projection_, target_projection_ : ndarray
        The maps U_s and U_t into the subspace. Each has a row for each feature of its domain, and a last one for the
        constant if there is an intercept. The source's is None if no source was used.
    code_classes_ : list
        The classes of both domains: first ``classes_``, and then those that only the source has.
    latent_coef_ : ndarray
        The product WMᵀ, where M has the codewords as rows. It has a column for each of ``code_classes_``.
    coef_ : ndarray of shape (n_classes, n_features)
        The weights of the linear score x U_t W M_cᵀ / K of each class c, which is largest for the nearest codeword.
    intercept_ : ndarray of shape (n_classes,)
        The constant that is added to each class's score.

    References
    ----------
    M. Xiao and Y. Guo, "Semi-supervised Subspace Co-Projection for Multi-class Heterogeneous Domain
    Adaptation", equation 3.

    Examples
    --------
    >>> source = Domain([[0, 0, 1], [0, 1, 1], [5, 5, 0], [5, 6, 0]], ["near", "near", "far", "far"])
    >>> SCP().fit([[1], [9], [8]], ["near", "far", -1], source=source).predict([[0], [10]]).tolist()
    ['near', 'far']
    """

    constraints: ClassVar[dict[str, Constraint]] = {
        "alpha_s": POSITIVE,
        "alpha_t": POSITIVE,
        "beta": POSITIVE,
        "gamma": optional(POSITIVE),
        "eta": NON_NEGATIVE,
        "m": optional(COUNT),
        "code": one_of(*CODES),
        "code_length": optional(COUNT),
        "gamma_per_bit": FLAG,
        "fit_intercept": FLAG,
        **STOPPING,
    }

    def __init__(
        self,
        *,
        alpha_s: float = 0.1,
        alpha_t: float = 0.1,
        beta: float = 1.0,
        gamma: float | None = None,
        eta: float = 0.1,
        m: int | None = None,
        code: str = "exhaustive",
        code_length: int | None = None,
        gamma_per_bit: bool = False,
        fit_intercept: bool = True,
        max_iter: int = 200,
        tol: float = 1e-8,
        random_state: Any = 0,
    ) -> None:
        self.alpha_s = alpha_s
        self.alpha_t = alpha_t
        self.beta = beta
        self.gamma = gamma
        self.eta = eta
        self.m = m
        self.code = code
        self.code_length = code_length
        self.gamma_per_bit = gamma_per_bit
        self.fit_intercept = fit_intercept
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state

    def _source_warning(self, source: Domain) -> str | None:
        unseen = self.code_classes_[len(self.classes_) :]
        return f"SCP never predicts a class with no labelled target row: {listing(unseen)}." if unseen else None

    def _fit(self, target: Domain, source: Domain | None) -> None:
        domains = [target] if source is None else [target, source]
        self.code_classes_ = list(dict.fromkeys(name for domain in domains for name in domain.classes.tolist()))
        code = self._code()
        # The solver sees the objective divided by K, in which γ/K takes the place of γ.
        problem = self._diagonal_problem(domains, code)
        U, W, history = minimise(problem, self.m or code.factor.shape[1], self.max_iter, self.tol)

        spectra = [domain.shared(factorise, self.fit_intercept) for domain in domains]
        blocks = np.split(U, [len(spectra[0].mean)])
        root_length = float(code.length) ** 0.5
        projections = [spectrum.lift(block) * root_length for spectrum, block in zip(spectra, blocks, strict=False)]
        self.target_projection_ = projections[0]
        self.source_projection_ = None if source is None else projections[1]
        self.latent_coef_ = W @ code.factor.T * root_length
        self.objective_history_ = np.array(history) * float(code.length)
        self.objective_, self.n_iter_ = float(self.objective_history_[-1]), len(history)

        scores = self.target_projection_ @ self.latent_coef_[:, : len(target.classes)] / float(code.length)
        self.coef_ = scores[: target.X.shape[1]].T
        self.intercept_ = scores[-1] if self.fit_intercept else np.zeros(len(target.classes))

    def _usual_temperature(self) -> float:
        return 1 / len(self.classes_)

    def _code(self) -> Code:
        if self.code != "random":
            return output_code(self.code, len(self.code_classes_))
        seed = self.random_state if isinstance(self.random_state, int) else draw_seed(self.random_state)
        return output_code("random", len(self.code_classes_), self.code_length, seed)

    def _diagonal_problem(self, domains: list[Domain], code: Code) -> DiagonalProblem:
        position = {name: index for index, name in enumerate(self.code_classes_)}
        root_eta = (2 * self.eta) ** 0.5 if len(domains) == 2 else 0.0
        roles = list(zip(domains, (self.beta, 1.0), (self.alpha_t, self.alpha_s), (-root_eta, root_eta), strict=False))
        total = sum(weight * len(domain.labelled) for domain, weight, _, _ in roles)
        curvature, coupling, linear, ridge, discrepancy = [], [], [], [], []
        for domain, weight, alpha, signed_root_eta in roles:
            spectrum = domain.shared(factorise, self.fit_intercept)
            codewords = code.factor[[position[name] for name in domain.classes.tolist()]]
            curvature.append(2 * weight / total * spectrum.diagonal)
            coupling.append(2 * weight / total * spectrum.coupling)
            linear.append(spectrum.class_sums @ (2 * weight / total * codewords))
            ridge.append(np.full(len(spectrum.mean), float(alpha)))
            discrepancy.append(signed_root_eta * spectrum.mean)
        return DiagonalProblem(
            constant=1.0,  # the loss of Θ = 0, as every codeword has squared length K
            curvature=np.concatenate(curvature),
            coupling=np.concatenate(coupling),
            linear=np.concatenate(linear),
            ridge=np.concatenate(ridge),
            discrepancy=np.concatenate(discrepancy),
            gamma=0.1 if self.gamma is None else self.gamma / (1 if self.gamma_per_bit else float(code.length)),
        )
