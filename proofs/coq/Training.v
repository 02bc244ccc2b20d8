(* The two martingales and the comparator's errors, as one exponential moment. *)
From Oipac Require Export Martingales.

Section Window.
Variable k : nat.
Hypothesis k_positive : (0 < k)%nat.
Definition window (t : nat) : R := one ((k <=? t) && (t <? 2 * k)).
Definition share (t : nat) : R := window t / INR (S t).
Lemma window_cases t : (k <= t < 2 * k)%nat /\ window t = 1 \/ (t < k \/ 2 * k <= t)%nat /\ window t = 0.
Proof. unfold window. destruct (Nat.leb_spec k t), (Nat.ltb_spec t (2 * k)); simpl; auto. Qed.
Lemma share_nonneg t : 0 <= share t.
Proof. apply div_nonneg; [apply one_range|apply lt_0_INR; lia]. Qed.
Lemma Sum_window f : Sum (fun t => window t * f t) (seq 0 (2 * k)) = Sum f (seq k k).
Proof.
  replace (2 * k)%nat with (k + k)%nat by lia. rewrite seq_app, Sum_app.
  rewrite (Sum_ext _ (fun _ => 0) (seq 0 k)), (Sum_ext _ f (seq (0 + k) k)), Sum_const; [simpl; lra| |];
    intros t ?%in_seq; destruct (window_cases t) as [[? ->]|[? ->]]; lia || lra.
Qed.
Lemma shares_total : Sum share (seq 0 (2 * k)) <= ln 2.
Proof.
  unfold share, Rdiv. rewrite Sum_window. assert (0 < INR k) by (apply lt_0_INR; lia).
  assert (G : forall n, INR k * exp (Sum (fun t => / INR (S t)) (seq k n)) <= INR (k + n)).
  { induction n; [simpl Sum; rewrite exp_0, Nat.add_0_r; lra|].
    rewrite seq_S, Sum_app, exp_plus, Nat.add_succ_r, Sum_cons. change (Sum _ []) with 0.
    rewrite Rplus_0_r, (S_INR (k + n)). pose proof (pos_INR (k + n)). set (m := INR (k + n)) in *.
    pose proof (exp_slope_bound (/ (m + 1))) as B. pose proof (exp_pos (/ (m + 1))).
    apply Rle_trans with ((m + 1) * ((1 - / (m + 1)) * exp (/ (m + 1)))); [|nra].
    replace ((m + 1) * _) with (m * exp (/ (m + 1))) by (field; lra). nra. }
  specialize (G k). rewrite plus_INR in G. apply le_ln_of_exp. nra.
Qed.

Context {X : Type} (P : law (row X)) {valid : distribution P} (h : X -> bool).
(* The sum, over m from k + 1 to 2k, of the share of the first m rows on which h errs. *)
Definition comparator := along (fun o z => share (length o) * INR (errors h (o ++ [z]))).

Lemma comparator_moment a n : forall b, 0 <= b -> b + Sum share (seq 0 n) <= ln 2 ->
  E (iid P n) (fun s => exp (a / ln 2 * (comparator s + b * INR (errors h s)))) <=
  exp ((exp a - 1) / ln 2 * risk P h * (Sum window (seq 0 n) + b * INR n)).
Proof.
  pose proof ln2_range. induction n; intros b B.
  { intros _. rewrite iid_O. apply exp_le. unfold comparator, along. simpl. lra. }
  rewrite seq_S, !Sum_app. simpl (Sum _ [_]). intros total.
  pose proof (share_nonneg n). pose proof (Sum_nonneg share (seq 0 n) share_nonneg).
  set (c := b + share n). specialize (IHn c ltac:(unfold c; lra) ltac:(unfold c; lra)).
  assert (C : 0 <= c / ln 2 <= 1) by (split; [apply div_nonneg|apply div_le]; unfold c; lra).
  set (step := exp ((exp a - 1) * (c / ln 2 * risk P h))).
  eapply Rle_trans; [|eapply Rle_trans; [apply Rmult_le_compat_l with (r := step), IHn; left; apply exp_pos|]].
  - rewrite iid_last, <- E_scale. apply E_le_on; [exact _|]. intros s N%iid_length.
    rewrite (E_ext _ _ (fun z => exp (a / ln 2 * (comparator s + c * INR (errors h s))
                                     + a * (c / ln 2 * one (wrong h z))))).
    + rewrite E_exp_plus, Rmult_comm. apply Rmult_le_compat_r; [left; apply exp_pos|].
      unfold step, risk. rewrite <- E_scale. apply moment_bounded; auto.
      intros z. destruct wrong; simpl; lra.
    + intros z. f_equal. unfold comparator, c. rewrite along_last, errors_app, (errors_Sum h [z]), N.
      simpl Sum. field. lra.
  - unfold step, c, share. rewrite <- exp_plus, S_INR. right. f_equal. pose proof (pos_INR n). field. lra.
Qed.

Lemma comparator_bound x : 0 < x -> exists s,
  small (iid P (2 * k)) (fun rows => comparator rows -
    (INR k * risk P h + sqrt (2 * ln 2 * (INR k * risk P h) * x) + ln 2 * x / 3 - s * x)) s.
Proof.
  intros. pose proof ln2_range.
  destruct (root (INR k * risk P h)) as (p & ? & Ep & _).
  { apply Rmult_le_pos; [apply pos_INR|apply E_one_range, _]. }
  destruct (positive_root (2 * ln 2 * x)) as (w & ? & Ew & _); [nra|].
  replace (2 * ln 2 * _ * x) with (p * w * (p * w)) by (rewrite Ep; nra). rewrite sqrt_square by nra.
  set (a := 3 * w / (3 * p + w)). assert (0 < a) by (apply Rdiv_lt_0_compat; lra).
  assert (Ea : a * (3 * p + w) = 3 * w) by (unfold a; field; lra).
  assert (Ex : x = w * w / (2 * ln 2)) by (rewrite <- Ew; field; lra).
  assert (B : p * (exp a - 1) <= a * (p + w / 2)).
  { pose proof (exp_bernstein a ltac:(lra)) as B. apply (Rmult_le_compat_l (3 * p + w)) in B; [|lra].
    replace ((3 * p + w) * ((6 - 2 * a) * exp a)) with (18 * p * exp a) in B by (unfold a; field; lra). nra. }
  exists (ln 2 / a). split; [apply Rdiv_lt_0_compat; lra|].
  pose proof (comparator_moment a (2 * k) 0 ltac:(lra) ltac:(pose proof shares_total; lra)) as M.
  rewrite (Sum_ext window (fun t => window t * 1)), Sum_window, Sum_const, seq_length in M by (intros; ring).
  set (m := a / ln 2 * (p * (p + w / 2))).
  rewrite (E_ext _ _ (fun s => exp (- m + a / ln 2 * (comparator s + 0 * INR (errors h s))))).
  - rewrite E_exp_plus, <- (exp_opp_mult m), Rmult_comm. apply Rmult_le_compat_r; [left; apply exp_pos|].
    eapply Rle_trans; [exact M|]. apply exp_le.
    apply Rle_trans with ((exp a - 1) * (INR k * risk P h) / ln 2); [right; field; lra|].
    apply Rle_trans with (p * (a * (p + w / 2)) / ln 2); [|right; unfold m; field; lra].
    apply div_le_div; [lra|]. rewrite Ep. nra.
  - intros. f_equal. rewrite Ep, Ex. unfold m, a. field. lra.
Qed.

Context (H : (X -> bool) -> Prop) (A : list (row X) -> X -> bool) (K g : R).
Hypotheses (erm : exact_erm H A) (width : width_constant H K) (Hh : H h) (G : 0 < g < 1 / 2).
(* The sum, over the prefixes, of the mean excess of a fresh row's weight over the margin g. *)
Definition excess (s : list (row X)) : R :=
  Sum (fun t => E P (fun z => Rmax 0 (weight A (firstn t s) z - g))) (seq k k).

Lemma both_martingales t : 0 < t ->
  small (iid P (2 * k)) (fun s => excess s - (1 + t) * (comparator s + ln 2 * K / (4 * g)))
        (2 * (1 - g) * (1 + t) / t).
Proof.
  intros T. assert (Ee : exp (ln (1 + t)) = 1 + t) by (apply exp_ln; lra).
  assert (0 < / (1 - g)) by (apply Rinv_0_lt_compat; lra).
  assert (0 <= K / (4 * g)) by (apply div_nonneg; [apply width|lra]).
  set (f := fun (o : list (row X)) z => window (length o) / (1 - g) * Rmax 0 (weight A o z - g)).
  set (B := fun s => window (pred (length s)) / (1 - g) * (INR (errors h s) + K / (4 * g))).
  assert (F : forall o z, 0 <= f o z <= 1).
  { intros. unfold f. pose proof (weight_range A o z). assert ((1 - g) * / (1 - g) = 1) by (field; lra).
    unfold Rmax, Rdiv. destruct (window_cases (length o)) as [[_ ->]|[_ ->]], Rle_dec; nra. }
  pose proof (small_of_moment _ _ (forward_martingale P f (ln (1 + t)) (2 * k) F)) as fwd.
  unshelve epose proof (small_of_moment _ _ (backward_martingale P f B (ln (1 + t)) (2 * k) _ F _ _ _)) as bwd.
  { apply le_ln_of_exp. rewrite exp_0. lra. }
  { intros z o o' O. unfold f. rewrite (Permutation_length O), (weight_symmetric H A erm z o o' O). reflexivity. }
  { intros o o' O. unfold B. rewrite (Permutation_length O), (errors_perm h o o' O). reflexivity. }
  { intros s. eapply Rle_trans; [|apply Rmult_le_compat_l, (excess_weights H A erm K g s h); try tauto].
    - unfold leave_one_out. rewrite <- Sum_scale. apply Sum_le.
      intros p <-%held_out_perm%Permutation_length. right. reflexivity.
    - apply div_nonneg; [apply one_range|lra]. }
  set (c := (1 - g) * (1 + t) / t). assert (0 < c) by (apply Rdiv_lt_0_compat; nra).
  replace (2 * (1 - g) * (1 + t) / t) with (c * 1 + c * 1) by (unfold c; field; lra).
  apply (small_mix _ c c _ _ _ _ _ fwd bwd); auto. intros s N%iid_length.
  rewrite exp_Ropp, Ee.
  rewrite (along_linear (/ (1 - g)) (K / (4 * g) / (1 - g)) (fun o z => B (o ++ [z]) / _)
    (fun o z => share (length o) * INR (errors h (o ++ [z]))) (fun o _ => share (length o))).
  2:{ intros. unfold B, share. rewrite last_length. cbn [pred]. unfold Rdiv. ring. }
  fold comparator. rewrite !along_prefixes, N.
  rewrite (Sum_ext (fun t => share _) share) by (intros i ?%in_seq; rewrite firstn_length_le; auto; lia).
  replace (Sum (fun t => E P (f (firstn t s))) _) with (/ (1 - g) * excess s).
  - pose proof shares_total. set (total := Sum share _) in *.
    apply Rle_trans with (excess s - (1 + t) * (comparator s + total * (K / (4 * g))));
      [|right; unfold c; field; lra].
    assert (total * (K / (4 * g)) <= ln 2 * K / (4 * g)) by (unfold Rdiv in *; nra). nra.
  - unfold excess. rewrite <- Sum_window, <- Sum_scale. apply Sum_ext. intros i ?%in_seq. unfold f.
    rewrite E_scale, firstn_length_le by lia. unfold Rdiv. ring.
Qed.

(* With probability 1 - e^-x, [excess] is at most [training]. The scale s is needed later. *)
Theorem training_bound x : 0 < x -> let Q := training (INR k) (risk P h) K x g in
  exists s, 1 <= s /\ x <= Q <= x * (s * s) /\
    small (iid P (2 * k - 1)) (fun rows => excess rows - (Q - s * x)) s.
Proof.
  intros X0. destruct (comparator_bound x X0) as [sy Y]. unfold training.
  set (y := _ + ln 2 * x / 3) in *. pose proof ln2_range. pose proof (proj1 Y).
  destruct (positive_root (y + ln 2 * K / (4 * g))) as (p & ? & Ep & ->).
  { assert (0 <= ln 2 * K / (4 * g)) by (destruct width; apply div_nonneg; nra).
    assert (0 <= INR k * risk P h) by (apply Rmult_le_pos; [apply pos_INR|apply E_one_range, _]).
    pose proof (sqrt_pos (2 * ln 2 * (INR k * risk P h) * x)). unfold y. nra. }
  destruct (positive_root (2 * (1 - g) * x)) as (q & ? & Eq & ->); [nra|]. cbv zeta.
  assert (T : 0 < q / p) by (apply Rdiv_lt_0_compat; lra).
  pose proof (both_martingales _ T) as M. set (sm := 2 * (1 - g) * _ / _) in M.
  assert (Ex : x = q * q / (2 * (1 - g))) by (rewrite <- Eq; field; lra).
  assert (Es : sm * q = 2 * (1 - g) * (p + q)) by (unfold sm; field; lra).
  assert (1 <= sm) by (apply Rmult_le_reg_r with q; nra).
  assert (x * (sm * sm) = 2 * (1 - g) * (p + q) ^ 2) by (rewrite Ex; unfold sm; field; lra).
  set (s := 1 * sm + (1 + q / p) * sy). assert (sm <= s) by (unfold s; nra).
  exists s. split; [lra|]. split.
  { split; [nra|]. assert (sm * sm <= s * s) by nra. pose proof (pow2_ge_0 (p + q)). nra. }
  assert (all : small (iid P (2 * k)) (fun rows => excess rows - ((p + q) ^ 2 - s * x)) s).
  { apply (small_mix _ _ _ _ _ _ _ _ M Y); try lra. intros rows _. right.
    replace y with (p * p - ln 2 * K / (4 * g)) by lra. rewrite Ex. unfold s, sm. field. lra. }
  split; [lra|]. eapply Rle_trans; [right|apply all].
  rewrite <- (iid_firstn P (2 * k - 1) (2 * k)) by lia. apply E_ext. intros rows. do 3 f_equal.
  apply Sum_ext. intros t ?%in_seq. rewrite firstn_firstn, Nat.min_l by lia. reflexivity.
Qed.
End Window.
