(* The clipped weights are a fractional orientation with a small leave-one-out loss. *)
From Oipac Require Export Bagging.

Lemma margin_form K s : 0 < K -> 0 <= s -> exists c q,
  c = sqrt (K / 2) /\ 0 < c <= q /\ K = 2 * (c * c) /\ q * q = s + c * c /\ margin K s = c / (c + q) / 2.
Proof.
  intros. exists (sqrt (K / 2)), (sqrt (s + K / 2)). rewrite !sqrt_sqrt by lra.
  repeat split; try lra; [apply sqrt_lt_R0|apply sqrt_le_1_alt]; lra.
Qed.
Lemma margin_range K s : 0 < K -> 0 <= s -> 0 < margin K s < 1 / 2.
Proof.
  intros K0 S. destruct (margin_form K s K0 S) as (c & q & _ & ? & _ & _ & ->).
  assert (0 < c / (c + q)) by (apply Rdiv_lt_0_compat; lra).
  assert (c / (c + q) <= 1 / 2) by (apply div_le; lra). lra.
Qed.
Lemma margin_falls K s t : 0 < K -> 0 <= s <= t -> margin K t <= margin K s.
Proof.
  intros. assert (0 < sqrt (K / 2)) by (apply sqrt_lt_R0; lra). pose proof (sqrt_pos (s + K / 2)).
  assert (sqrt (s + K / 2) <= sqrt (t + K / 2)) by (apply sqrt_le_1_alt; lra).
  apply div_le_div, Rmult_le_compat_l, Rinv_le_contravar; lra.
Qed.

Lemma clipped_arithmetic K rho : 2 <= K -> rho = 0 \/ 1 <= rho ->
  / (1 - 2 * margin K (Rmax 0 (rho - 1))) * (rho + K / (4 * margin K rho)) <= rho + sqrt (2 * K * rho) + 2 * K.
Proof.
  intros ? R. destruct (margin_form K rho) as (c & q & Ec & ? & EK & Eq & ->); try lra.
  destruct (margin_form K (Rmax 0 (rho - 1))) as (c' & q' & Ec' & ? & _ & Eq' & ->); [lra|apply Rmax_l|].
  rewrite <- Ec in Ec'. subst c'. clear Ec. destruct (root rho) as (p & ? & Ep & _); [lra|].
  replace (2 * K * rho) with (2 * c * p * (2 * c * p)) by (rewrite EK, Ep; ring). rewrite sqrt_square by nra.
  apply Rle_trans with ((q + c) ^ 2 + c * ((q + c) * (q - q') / q')).
  { right. replace rho with (q * q - c * c) by lra. rewrite EK. field. lra. }
  enough ((q + c) * (q - q') / q' <= 2 * (p + c - q)) by nra. apply div_le; [lra|]. destruct R.
  - rewrite Rmax_left in Eq' by lra. assert (q = c) by nra. assert (q' = c) by nra. subst q q'. nra.
  - rewrite Rmax_right in Eq' by lra. assert (1 <= c) by nra. assert (1 <= p) by nra. assert (q' <= q) by nra.
    assert (q <= p + c - 1 / 2) by (apply Rsqr_incr_0_var; unfold Rsqr; nra).
    apply Rle_trans with 1; nra.
Qed.

Section Clipped.
Context {X : Type} (H : (X -> bool) -> Prop) (A : list (row X) -> X -> bool) (K : R).

Theorem clipped_add_to_one o x : 0 < K -> clipped K A o (x, true) + clipped K A o (x, false) = 1.
Proof.
  intros. unfold clipped. pose proof (weights_add_to_one A o x).
  replace (weight A o (x, true)) with (1 - weight A o (x, false)) by lra.
  rewrite clip_complement; [ring|]. apply margin_range; auto using pos_INR.
Qed.

Theorem clipped_leave_one_out s : exact_erm H A -> width_constant H K -> 2 <= K ->
  let rho := INR (errors (A s) s) in
  leave_one_out (clipped K A) (held_out s) <= rho + sqrt (2 * K * rho) + 2 * K.
Proof.
  intros erm width ? rho. assert (K0 : 0 < K) by lra. assert (R : 0 <= rho) by apply pos_INR.
  pose proof (margin_range K rho K0 R). pose proof (margin_range K _ K0 (Rmax_l 0 (rho - 1))).
  eapply Rle_trans; [|apply clipped_arithmetic; [assumption|]].
  2:{ unfold rho. destruct errors; [auto|right; apply (le_INR 1); lia]. }
  eapply Rle_trans; [|apply Rmult_le_compat_l, (excess_weights H A erm); try apply erm; try tauto].
  2:{ left. apply Rinv_0_lt_compat. lra. }
  unfold leave_one_out. rewrite <- Sum_scale. apply Sum_le. intros [o z] I%held_out_perm. simpl in *.
  unfold clipped. pose proof (pos_INR (errors (A o) o)) as T. set (t := INR (errors (A o) o)) in *.
  assert (rho - 1 <= t <= rho).
  { assert (split : forall h, INR (errors h s) = one (wrong h z) + INR (errors h o)).
    { intros. rewrite <- (errors_perm h _ _ I), !errors_Sum. reflexivity. }
    pose proof (le_INR _ _ (erm_minimal _ _ erm s _ (erm_in_class _ _ erm o))).
    pose proof (le_INR _ _ (erm_minimal _ _ erm o _ (erm_in_class _ _ erm s))).
    pose proof (split (A s)). pose proof (split (A o)).
    pose proof (one_range (wrong (A s) z)). pose proof (one_range (wrong (A o) z)). unfold rho, t. lra. }
  assert (margin K rho <= margin K t) by (apply margin_falls; lra).
  assert (margin K t <= margin K (Rmax 0 (rho - 1))).
  { apply margin_falls; [lra|]. split; [apply Rmax_l|apply Rmax_lub; lra]. }
  eapply Rle_trans; [|apply Rmult_le_compat_r, (Rinv_le_contravar _ (1 - 2 * margin K t)); try apply Rmax_l; lra].
  apply clip_at_most; [lra|apply Rmax_l|]. eapply Rle_trans; [|apply Rmax_r]. lra.
Qed.
End Clipped.
