(* Inequalities for exp and sqrt, and exponential moments. *)
From Oipac Require Export Probability.

Lemma exp_le a b : a <= b -> exp a <= exp b.
Proof. intros [?| ->]; [left; apply exp_increasing|]; lra. Qed.
Lemma exp_le_inv a b : exp a <= exp b -> a <= b.
Proof. intros. apply Rnot_lt_le. intros ?%exp_increasing. lra. Qed.
Lemma exp_ge_1 a : 0 <= a -> 1 <= exp a.
Proof. pose proof (exp_ineq1_le a). lra. Qed.
Lemma exp_opp_mult a : exp a * exp (- a) = 1.
Proof. rewrite <- exp_plus, Rplus_opp_r. apply exp_0. Qed.
Lemma ln_le_of_exp a b : 0 < a -> a <= exp b -> ln a <= b.
Proof. intros. apply exp_le_inv. rewrite exp_ln; auto. Qed.
Lemma le_ln_of_exp a b : exp b <= a -> b <= ln a.
Proof. intros. pose proof (exp_pos b). apply exp_le_inv. rewrite exp_ln; lra. Qed.
Lemma exp_pow a n : exp a ^ n = exp (INR n * a).
Proof.
  induction n; [rewrite Rmult_0_l, exp_0; reflexivity|].
  rewrite S_INR. simpl. rewrite IHn, <- exp_plus. f_equal. ring.
Qed.
Lemma exp_tangent m a : exp m * (1 + (a - m)) <= exp a.
Proof.
  replace a with (m + (a - m)) at 2 by ring. rewrite exp_plus.
  apply Rmult_le_compat_l; [left; apply exp_pos|apply exp_ineq1_le].
Qed.
Lemma exp_convex p a b : 0 <= p <= 1 -> exp (p * a + (1 - p) * b) <= p * exp a + (1 - p) * exp b.
Proof.
  intros. set (m := p * a + (1 - p) * b).
  pose proof (exp_tangent m a). pose proof (exp_tangent m b).
  replace (exp m) with (p * (exp m * (1 + (a - m))) + (1 - p) * (exp m * (1 + (b - m))))
    by (unfold m; ring).
  apply Rplus_le_compat; apply Rmult_le_compat_l; lra.
Qed.
Lemma exp_chord l p : 0 <= p <= 1 -> exp (l * p) <= 1 + (exp l - 1) * p.
Proof.
  intros C%(exp_convex p l 0). rewrite exp_0 in C.
  replace (p * l + (1 - p) * 0) with (l * p) in C by ring. lra.
Qed.

(* [slope] computes a derivative from the form of a function. *)
Lemma slope_exp f a l : derivable_pt_lim f a l -> derivable_pt_lim (fun s => exp (f s)) a (exp (f a) * l).
Proof. intros. apply (derivable_pt_lim_comp f exp); auto using derivable_pt_lim_exp. Qed.
Ltac slope := lazymatch goal with
  | |- derivable_pt_lim (fun _ => ?c) _ _ => apply (derivable_pt_lim_const c)
  | |- derivable_pt_lim (fun s => s) _ _ => apply derivable_pt_lim_id
  | |- derivable_pt_lim exp _ _ => apply derivable_pt_lim_exp
  | |- derivable_pt_lim (fun s => @?f s + @?g s) _ _ => apply (derivable_pt_lim_plus f g); slope
  | |- derivable_pt_lim (fun s => @?f s - @?g s) _ _ => apply (derivable_pt_lim_minus f g); slope
  | |- derivable_pt_lim (fun s => @?f s * @?g s) _ _ => apply (derivable_pt_lim_mult f g); slope
  | |- derivable_pt_lim (fun s => - @?f s) _ _ => apply (derivable_pt_lim_opp f); slope
  | |- derivable_pt_lim (fun s => exp (@?f s)) _ _ => apply (slope_exp f); slope
  end.
Lemma rises f s : 0 <= s -> 0 <= f 0 ->
  (forall a, exists l, derivable_pt_lim f a l /\ (0 <= a -> 0 <= l)) -> 0 <= f s.
Proof.
  intros [S| <-] ? D; [|assumption].
  assert (d : derivable f).
  { intros a. destruct (completeness (derivable_pt_lim f a)) as [l [U L]].
    - destruct (D a) as (l & F & _). exists l. intros l' F'. right. eapply uniqueness_limite; eauto.
    - destruct (D a) as (l & F & _). eauto.
    - exists l. destruct (D a) as (l' & F & _). replace l with l'; [exact F|].
      apply Rle_antisym; [apply U, F|apply L]. intros ? ?. right. eapply uniqueness_limite; eauto. }
  destruct (MVT_cor1 f 0 s d S) as (c & M & C). destruct (D c) as (l & F & L).
  rewrite (derive_pt_eq_0 _ _ _ _ F) in M. nra.
Qed.
Ltac by_slope f s := apply (rises f s);
  [assumption|rewrite ?Ropp_0, ?exp_0; try lra|intros a; eexists; split; [slope|cbv beta; intros]].

Lemma exp_slope_bound s : (1 - s) * exp s <= 1.
Proof. pose proof (exp_ineq1_le (- s)). pose proof (exp_opp_mult s). pose proof (exp_pos s). nra. Qed.
(* Equivalently, ln(1 + z) >= 2z/(2 + z). *)
Lemma exp_pade s : 0 <= s -> (2 - s) * exp s <= 2 + s.
Proof.
  intros. enough (0 <= 2 + s - (2 - s) * exp s) by lra.
  by_slope (fun s => 2 + s - (2 - s) * exp s) s. pose proof (exp_slope_bound a). lra.
Qed.
Lemma exp_bernstein s : 0 <= s -> (6 - 2 * s) * exp s <= 6 + 4 * s + s * s.
Proof.
  intros. enough (0 <= 6 + 4 * s + s * s - (6 - 2 * s) * exp s) by lra.
  by_slope (fun s => 6 + 4 * s + s * s - (6 - 2 * s) * exp s) s. pose proof (exp_pade a). lra.
Qed.
Lemma cosh_bound s : 0 <= s -> (exp s + exp (- s)) / 2 <= exp (s * s / 2).
Proof.
  assert (tanh : forall s, 0 <= s -> 0 <= s * (exp s + exp (- s)) - (exp s - exp (- s))).
  { clear. intros. by_slope (fun s => s * (exp s + exp (- s)) - (exp s - exp (- s))) s.
    assert (exp (- a) <= exp a) by (apply exp_le; lra). nra. }
  intros. assert (0 <= 2 - (exp s + exp (- s)) * exp (- (s * s * / 2))).
  { by_slope (fun s => 2 - (exp s + exp (- s)) * exp (- (s * s * / 2))) s.
    - rewrite !Rmult_0_l, Ropp_0, exp_0. lra.
    - pose proof (tanh a ltac:(assumption)). pose proof (exp_pos (- (a * a * / 2))). nra. }
  pose proof (exp_opp_mult (s * s / 2)). pose proof (exp_pos (s * s / 2)).
  apply Rmult_le_reg_r with (exp (- (s * s / 2))); [apply exp_pos|]. unfold Rdiv in *. lra.
Qed.
Lemma ln2_range : 2 / 3 <= ln 2 <= 1.
Proof.
  split; [apply le_ln_of_exp; pose proof (exp_pade (2 / 3))|
          apply ln_le_of_exp; pose proof (exp_ineq1_le 1)]; lra.
Qed.

Lemma root a : 0 <= a -> exists p, 0 <= p /\ a = p * p /\ sqrt a = p.
Proof. intros. exists (sqrt a). rewrite sqrt_sqrt; auto using sqrt_pos. Qed.
Lemma positive_root a : 0 < a -> exists p, 0 < p /\ a = p * p /\ sqrt a = p.
Proof. intros. exists (sqrt a). rewrite sqrt_sqrt by lra. auto using sqrt_lt_R0. Qed.
Lemma sqrt_at_most a b : 0 <= b -> a <= b * b -> sqrt a <= b.
Proof. intros. rewrite <- (sqrt_square b) by assumption. apply sqrt_le_1_alt; assumption. Qed.
Lemma sqrt_at_least a b : 0 <= b -> b * b <= a -> b <= sqrt a.
Proof. intros. rewrite <- (sqrt_square b) at 1 by assumption. apply sqrt_le_1_alt; assumption. Qed.

(* [small P U s] gives U <= s x except with probability e^-x, for every x. Such bounds add up
   without a union bound, so several steps can share one event. *)
Definition small {T} (P : law T) (U : T -> R) (s : R) := 0 < s /\ E P (fun a => exp (U a / s)) <= 1.

Section Moments.
Context {T : Type} (P : law T) {valid : distribution P}.
Lemma exp_jensen f : exp (E P f) <= E P (fun a => exp (f a)).
Proof.
  set (m := E P f). replace (exp m) with (exp m * (1 - m) + exp m * E P f) by (unfold m; ring).
  rewrite <- E_affine by assumption. apply E_le; auto. intros. pose proof (exp_tangent m (f a)). lra.
Qed.
Lemma E_exp_plus c f : E P (fun a => exp (c + f a)) = exp c * E P (fun a => exp (f a)).
Proof. rewrite <- E_scale. apply E_ext. intros. apply exp_plus. Qed.
Lemma moment_bounded l f : (forall a, 0 <= f a <= 1) ->
  E P (fun a => exp (l * f a)) <= exp ((exp l - 1) * E P f).
Proof.
  intros. eapply Rle_trans; [|apply exp_ineq1_le]. apply E_le_affine; auto using exp_chord.
Qed.
Lemma moment_sum f c n : E P (fun a => exp (f a)) <= exp c ->
  E (iid P n) (fun s => exp (Sum f s)) <= exp (INR n * c).
Proof.
  intros F. induction n; [rewrite iid_O; apply exp_le; simpl; lra|].
  rewrite iid_S, S_INR, Rmult_plus_distr_r, Rmult_1_l, exp_plus.
  apply Rle_trans with (E P (fun a => exp (INR n * c) * exp (f a))).
  - apply E_le; auto. intros a.
    rewrite (E_ext _ _ (fun s => exp (f a) * exp (Sum f s))), E_scale by (intros; apply exp_plus).
    pose proof (exp_pos (f a)). nra.
  - rewrite E_scale. pose proof (exp_pos (INR n * c)). nra.
Qed.
Lemma chernoff l (p : T -> bool) n : E (iid P n) (fun s => exp (l * INR (count p s))) <=
  exp (INR n * ((exp l - 1) * E P (fun a => one (p a)))).
Proof.
  rewrite (E_ext _ _ (fun s => exp (Sum (fun a => l * one (p a)) s)))
    by (intros; rewrite Sum_scale, count_Sum; reflexivity).
  apply moment_sum, moment_bounded. intros; apply one_range.
Qed.
Lemma small_of_moment U : E P (fun a => exp (U a)) <= 1 -> small P U 1.
Proof. split; [lra|]. erewrite E_ext; [eassumption|]. intros. simpl. f_equal. field. Qed.
Lemma small_scale p U W s : small P U s -> 0 < p -> (forall a, occurs P a -> W a <= p * U a) ->
  small P W (p * s).
Proof.
  intros [? M] ? F. split; [nra|]. eapply Rle_trans; [|exact M]. apply E_le_on; auto.
  intros a ?%F. apply exp_le, div_le; [nra|]. replace (U a / s * (p * s)) with (p * U a); [lra|field; lra].
Qed.
Lemma small_mix p q U V W s t : small P U s -> small P V t -> 0 < p -> 0 < q ->
  (forall a, occurs P a -> W a <= p * U a + q * V a) -> small P W (p * s + q * t).
Proof.
  intros [? MU] [? MV] ? ? F. assert (0 < p * s /\ 0 < q * t) as [? ?] by nra. split; [lra|].
  set (w := p * s / (p * s + q * t)).
  assert (0 <= w <= 1) by (split; [apply div_nonneg|apply div_le]; lra).
  apply Rle_trans with (E P (fun a => w * exp (U a / s) + (1 - w) * exp (V a / t))).
  - apply E_le_on; auto. intros a ?%F. eapply Rle_trans; [|apply exp_convex; assumption].
    apply exp_le, div_le; [lra|]. eapply Rle_trans; [eassumption|]. right. unfold w. field. lra.
  - rewrite E_plus, !E_scale. nra.
Qed.
End Moments.
