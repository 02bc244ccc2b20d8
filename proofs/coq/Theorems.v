(* The proofs of the results in Statements.v, and the axioms that they rest on. *)
From Oipac Require Import Chaining Clipped Examples Reflection.

Theorem widths : Widths.
Proof. split; [|split]; auto using chaining, haussler, massart, reflection. Qed.

Theorem lemma_2_1 : Lemma_2_1.
Proof.
  intros X H A erm. split; [apply weights_add_to_one|].
  intros s marks r. apply (weights_on_subset H A erm), erm.
Qed.

Theorem clipped_weights : Clipped_weights.
Proof.
  intros X H A K ? ? ?. split; intros; [apply clipped_add_to_one; lra|apply (clipped_leave_one_out H); auto].
Qed.

Theorem risk_bounds : Risk_bounds.
Proof.
  intros X H A choose P h n K delta g (? & ? & ? & ? & ?) ? ? [? ?]. cbv beta zeta. repeat split; intros.
  - apply (bagging_all_bags H); auto.
  - apply (bagging_many_bags H); auto.
  - apply (bagging_few_bags H); auto.
Qed.

Theorem optimal_rate : Optimal_rate.
Proof.
  intros X H A choose P h n d delta (? & ? & ? & ? & ?) D vc ?.
  pose proof (proj1 (widths X) H d D vc). apply le_INR in D.
  split; intros; [apply (bagging_rate H)|apply (bagging_rate_n_bags H)]; auto.
Qed.

(* For a listed class, the ERM and the threshold are programs, and no hypothesis is left about them. *)
Corollary bagging_finite_class X (C : list (X -> bool)) P h n delta g :
  In h C -> distribution P -> (6 <= n)%nat -> 0 < delta < 1 -> 0 < g < 1 / 2 ->
  failure (first_minimizer C) central_threshold P n (every_bag n)
    (with_all_bags (INR (n / 3)) (risk P h) (2 * ln (INR (length C))) (ln (3 / delta)) g) <= delta.
Proof.
  intros I ? ? ? [? ?]. assert (C <> []) by (intros ->; destruct I).
  apply (bagging_all_bags (fun h => In h C)); auto using central_threshold_best, first_minimizer_exact, massart.
Qed.

Definition everything := (widths, lemma_2_1, clipped_weights, risk_bounds, optimal_rate,
  bagging_finite_class, @threshold_lemma, hypotheses_can_be_met, @failure_can_be_certain).
Print Assumptions everything.
