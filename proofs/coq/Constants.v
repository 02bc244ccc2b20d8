(* From the closed forms to L + a sqrt(L u / n) + b u / n, for K = 25 d. *)
From Oipac Require Export Bagging.

Lemma exp_by_squaring n : forall a, 0 <= a -> Nat.iter n (fun b => b * b) (1 + a / 2 ^ n) <= exp a.
Proof.
  induction n; intros a ?; [pose proof (exp_ineq1_le a); simpl; lra|].
  assert (0 < 2 ^ n) by (apply pow_lt; lra). specialize (IHn (a / 2) ltac:(lra)).
  replace (a / 2 ^ S n) with (a / 2 / 2 ^ n) by (simpl; field; lra).
  replace (exp a) with (exp (a / 2) * exp (a / 2)) by (rewrite <- exp_plus; f_equal; lra).
  assert (0 <= Nat.iter n (fun b => b * b) (1 + a / 2 / 2 ^ n)) by (destruct n; simpl; [lra|apply Rle_0_sqr]).
  apply Rmult_le_compat; assumption.
Qed.
Lemma logarithms : ln 2 <= 7 / 10 /\ ln 3 <= 111 / 100.
Proof.
  split; (apply ln_le_of_exp; [lra|]; eapply Rle_trans; [|apply (exp_by_squaring 6)]; simpl; lra).
Qed.

Lemma square_of_sum t a a' b b' : 0 < t -> 0 <= a <= a' -> 0 <= b <= b' ->
  (sqrt a + sqrt b) ^ 2 <= (1 + t) * a' + (1 + / t) * b'.
Proof.
  intros T [A ?] [B ?]. destruct (root a A) as (p & _ & -> & ->), (root b B) as (q & _ & -> & ->).
  pose proof (Rinv_0_lt_compat t T). apply Rle_trans with ((1 + t) * (p * p) + (1 + / t) * (q * q)); [|nra].
  replace (_ + _ * (q * q)) with ((p + q) ^ 2 + (t * p - q) ^ 2 / t) by (field; lra).
  pose proof (div_nonneg _ t (pow2_ge_0 (t * p - q)) T). lra.
Qed.

(* [training] without its square roots, for any positive rates r and t. *)
Definition linear (r t g kL K x : R) : R :=
  (1 + t) * ((1 + r) * kL + 7 / 10 * x * (/ r / 2 + / 3) + 7 / 10 * K * / g / 4) + (1 + / t) * (2 * (1 - g) * x).
Lemma training_linear r t g k L K x x' : 0 < r -> 0 < t -> 0 < g < 1 -> 0 <= k * L -> 0 <= K -> 0 <= x <= x' ->
  0 <= training k L K x g <= linear r t g (k * L) K x'.
Proof.
  intros R T G ? ? ?. split; [apply pow2_ge_0|]. apply square_of_sum; [assumption| |split; nra].
  pose proof ln2_range. pose proof logarithms. set (kL := k * L) in *.
  pose proof (Rinv_0_lt_compat r R). pose proof (Rinv_0_lt_compat g (proj1 G)).
  assert (0 <= ln 2 * x <= 7 / 10 * x') by nra. assert (0 <= ln 2 * K <= 7 / 10 * K) by nra.
  pose proof (sqrt_pos (2 * ln 2 * kL * x)).
  assert (sqrt (2 * ln 2 * kL * x) <= r * kL + ln 2 * x * / r / 2).
  { apply sqrt_at_most; [nra|]. pose proof (pow2_ge_0 (r * kL - ln 2 * x * / r / 2)).
    replace (2 * ln 2 * kL * x) with (4 * (r * kL) * (ln 2 * x * / r / 2)) by (field; lra). lra. }
  replace (ln 2 * K / (4 * g)) with (ln 2 * K * / g / 4) by (field; lra).
  set (w := ln 2 * x) in *. set (v := ln 2 * K) in *. split; nra.
Qed.

(* The rates are c / (p + c'), where p = sqrt (k L / u). Each [room] is linear in d, l = ln (1 / delta)
   and a unit o, so it is enough to check it on the three edges of the cone d >= o, l >= 2/3 o. There it
   is a quotient of polynomials in p without a negative coefficient. *)
Definition room_all (p d l o : R) : R :=
  let u := d + l in let x := 111 / 100 * o + l in let g := 10 / (10 * p + 44) in let v := 13 / (10 * p + 56) in
  let Q := linear (7 / (10 * p + 1)) (14 / (10 * p + 38)) g (p * p * u) (25 * d) x in
  (p * p + 12 * p + 629 / 10) * u - ((1 + v) * (Q / (1 - 2 * g)) + (1 + / v) * (2 * x)).
Definition room_many (p d l o : R) : R :=
  let u := d + l in let x := 111 / 100 * o + l in let g := 11 / (10 * p + 60) in let v := 15 / (10 * p + 73) in
  let m := 5 / (10 * p + 66) in
  let Q := linear (6 / (10 * p + 1)) (15 / (10 * p + 42)) g (p * p * u) (25 * d) x in
  (p * p + 132 / 10 * p + 794 / 10) * u
  - ((1 + v) * (((1 + m) * Q + (x + 7 / 10 * o) * ((1 + / m) / 6)) / (1 - 2 * (1 + m) * g)) + (1 + / v) * (2 * x)).

Lemma rooms p d l : 0 <= p -> 1 <= d -> 2 / 3 <= l -> 0 <= room_all p d l 1 /\ 0 <= room_many p d l 1.
Proof.
  intros P ? ?.
  assert (cone : forall f : R -> R -> R -> R,
    f d l 1 = (d - 1) * f 1 0 0 + (l - 2 / 3) * f 0 1 0 + f 1 (2 / 3) 1 ->
    0 <= f 1 0 0 -> 0 <= f 0 1 0 -> 0 <= f 1 (2 / 3) 1 -> 0 <= f d l 1) by (intros f ->; nra).
  pose proof (fun n => pow_le p n P) as W.
  pose proof (W 2%nat); pose proof (W 3%nat); pose proof (W 4%nat); pose proof (W 5%nat); pose proof (W 6%nat);
  pose proof (W 7%nat); pose proof (W 8%nat); pose proof (W 9%nat).
  split; apply cone; unfold room_all, room_many, linear; [unfold Rdiv; ring|..].
  4: unfold Rdiv; ring.
  all: field_simplify; [apply div_nonneg|repeat split]; lra.
Qed.

Lemma chance_above_one {X} A choose (P : law (row X)) n Bags b : distribution P -> distribution Bags -> 1 <= b ->
  failure A choose P n Bags b <= 0.
Proof.
  intros. apply E_at_most; [exact _|]. intros w. destruct Rlt_dec as [L|]; [|lra].
  pose proof (E_one_range P (wrong (learner A choose (n / 3) (snd w) (fst w)))). unfold risk in L. lra.
Qed.

Section Rates.
Context {X : Type} (H : (X -> bool) -> Prop) (A : list (row X) -> X -> bool).
Context (choose : nat -> (X -> nat) -> list (row X) -> nat) (P : law (row X)) (h : X -> bool).
Context (d delta : R) (n : nat) {valid : distribution P}.
Hypotheses (best : best_threshold choose) (N : (6 <= n)%nat) (D : 0 < delta <= 1 / 2) (D1 : 1 <= d).
Hypotheses (erm : exact_erm H A) (width : width_constant H (25 * d)) (Hh : H h).
Let k := INR (n / 3).
Let l := ln (1 / delta).
Let x := ln (3 / delta).
Let L := risk P h.

Lemma ranges : 2 / 3 <= l /\ 0 <= x <= 111 / 100 * 1 + l /\ 0 < k /\ 3 * k <= INR n <= 3 * k + 2 /\ 0 <= L.
Proof.
  pose proof ln2_range. pose proof logarithms. destruct (thirds n N) as (K0%lt_0_INR & N1%le_INR & N2%le_INR).
  rewrite plus_INR in N2. rewrite mult_INR in N1, N2. fold k in K0, N1, N2. simpl INR in N1, N2.
  assert (2 <= 1 / delta) by (apply le_div; lra).
  assert (ln 2 <= l) by (apply le_ln_of_exp; rewrite exp_ln; lra).
  assert (x = ln 3 + l) by (unfold x, l; rewrite <- ln_mult by lra; f_equal; lra).
  destruct (confidence delta) as [X1 _]; [lra|]. fold x in X1. repeat split; try lra. apply E_one_range, valid.
Qed.

(* The bound says nothing unless n is above 300, and then n <= 3.02 k. *)
Lemma to_rate Bags a b a' b' : distribution Bags -> 0 <= a -> 0 <= a' -> 0 <= b' -> 190 <= b ->
  302 / 100 * (a' * a') <= a * a -> 302 / 100 * b' <= b ->
  (forall p, 0 <= p -> k * L = p * p * (d + l) -> exists T,
     failure A choose P n Bags (validated k x T) <= delta /\
     (sqrt T + sqrt (2 * x)) ^ 2 <= (p * p + a' * p + b') * (d + l)) ->
  failure A choose P n Bags (rate a b L (d + l) (INR n)) <= delta.
Proof.
  intros VB ? ? ? ? Ha Hb bound. destruct ranges as (? & _ & ? & ? & ?). set (u := d + l) in *.
  assert (U : 5 / 3 <= u) by (unfold u; lra). unfold rate. pose proof (sqrt_pos (L * u / INR n)).
  destruct (Rle_dec (INR n) (b * u)) as [few|many].
  { eapply Rle_trans; [apply chance_above_one; auto|lra]. assert (1 <= b * u / INR n) by (apply le_div; lra). nra. }
  assert (NK : INR n <= 302 / 100 * k) by nra.
  destruct (root (k * L / u)) as (p & P0 & Ep & _); [apply div_nonneg; nra|].
  assert (EL : L = p * p * u / k) by (rewrite <- Ep; field; lra).
  destruct (bound p P0) as (T & F & B); [rewrite EL; field; lra|].
  eapply Rle_trans; [apply chance_above_mono; exact _ || shelve|exact F]. Unshelve.
  eapply Rle_trans; [apply div_le_div, B; assumption|].
  replace ((p * p + a' * p + b') * u / k) with (L + a' * (p * u / k) + b' * u / k) by (rewrite EL; field; lra).
  apply Rplus_le_compat; [apply Rplus_le_compat_l|].
  - destruct (root (L * u / INR n)) as (q & ? & Eq & ->); [apply div_nonneg; nra|].
    apply Rsqr_incr_0_var; [unfold Rsqr|nra].
    replace (a' * _ * _) with (a' * a' * INR n * (q * q) / k) by (rewrite <- Eq, EL; field; lra).
    apply div_le; [lra|]. assert (a' * a' * INR n <= a * a * k) by (pose proof (Rle_0_sqr a'); unfold Rsqr in *; nra).
    pose proof (Rle_0_sqr q). unfold Rsqr in *. nra.
  - apply div_le; [lra|]. replace (b * u / INR n * k) with (b * k * u / INR n) by (field; lra).
    apply le_div; [lra|]. assert (b' * INR n <= b * k) by nra. nra.
Qed.

Ltac positive := apply Rdiv_lt_0_compat; lra.

Theorem bagging_rate : failure A choose P n (every_bag n) (rate 21 190 L (d + l) (INR n)) <= delta.
Proof.
  destruct ranges as (L0 & X0 & ? & ? & ?). apply (to_rate _ _ _ 12 (629 / 10)); try lra; [exact _|].
  intros p P0 Ep. destruct (rooms p d l P0 D1 L0) as [room _]. unfold room_all in room. cbv zeta in room.
  set (g := 10 / _) in room. assert (0 < g) by positive. assert (g <= 1 / 4) by (apply div_le; lra).
  eexists. split; [apply (bagging_all_bags H A choose P h (25 * d) delta n) with (g := g); auto; lra|].
  apply Rge_le, Rminus_ge, Rle_ge. eapply Rle_trans; [exact room|]. apply Rplus_le_compat_l, Ropp_le_contravar.
  apply square_of_sum; [positive| |lra]. rewrite <- Ep.
  split; [apply div_nonneg; [apply pow2_ge_0|lra]|]. apply div_le_div; [lra|].
  apply training_linear; try positive; try assumption; try lra. fold k L. nra.
Qed.

Theorem bagging_rate_n_bags M : (n <= M)%nat ->
  failure A choose P n (drawn_bags n M) (rate 23 240 L (d + l) (INR n)) <= delta.
Proof.
  intros NM. pose proof (le_INR _ _ NM). destruct ranges as (L0 & X0 & ? & ? & ?).
  apply (to_rate _ _ _ (132 / 10) (794 / 10)); try lra; [apply drawn_distribution, N|].
  intros p P0 Ep. destruct (rooms p d l P0 D1 L0) as [_ room]. unfold room_many in room. cbv zeta in room.
  set (g := 11 / _) in room. assert (0 < g) by positive. assert (g <= 1 / 4) by (apply div_le; lra).
  set (m := 5 / _) in room. assert (0 < m) by positive. assert (m <= 1 / 4) by (apply div_le; lra).
  set (lam := 2 * m / (1 + m)). assert (Lam : 0 < lam) by positive.
  assert (R : 1 <= (exp lam - 1) / lam <= 1 + m).
  { split; [apply ratio_at_least_one, Lam|]. apply div_le; [assumption|].
    pose proof (exp_pade lam ltac:(lra)) as B. apply (Rmult_le_compat_l (1 + m)) in B; [|lra].
    replace ((1 + m) * (_ * exp lam)) with (2 * exp lam) in B by (unfold lam; field; lra).
    assert (lam * (1 + m) = 2 * m) by (unfold lam; field; lra). lra. }
  eexists. split.
  { apply (bagging_many_bags H A choose P h (25 * d) delta n) with (g := g) (l := lam); auto; try lia; nra. }
  fold k x L. set (r := (exp lam - 1) / lam) in *.
  apply Rge_le, Rminus_ge, Rle_ge. eapply Rle_trans; [exact room|]. apply Rplus_le_compat_l, Ropp_le_contravar.
  apply square_of_sum; [positive| |lra]. rewrite <- Ep. clear room.
  assert (B := training_linear (6 / (10 * p + 1)) (15 / (10 * p + 42)) g k L (25 * d) x _
    ltac:(positive) ltac:(positive) ltac:(lra) ltac:(nra) ltac:(lra) X0).
  set (Q := training _ _ _ _ _) in *. set (Q' := linear _ _ _ _ _ _) in *.
  pose proof ln2_range. pose proof logarithms. assert (0 < lam * INR M) by nra.
  assert (C : 0 <= k / (lam * INR M) <= (1 + / m) / 6).
  { split; [apply div_nonneg; lra|]. apply div_le; [lra|].
    replace (_ * (lam * _)) with (INR M / 3) by (unfold lam; field; lra). lra. }
  replace (k * (x + ln 2) / _) with ((x + ln 2) * (k / (lam * INR M))) by (unfold Rdiv; ring).
  assert (0 < 1 - 2 * (1 + m) * g <= 1 - 2 * r * g) by (clear Ep; nra).
  assert (0 <= r * Q + (x + ln 2) * (k / (lam * INR M))) by (apply Rplus_le_le_0_compat; apply Rmult_le_pos; lra).
  split; [apply div_nonneg; lra|].
  apply Rmult_le_compat; [assumption|left; apply Rinv_0_lt_compat; lra| |apply Rinv_le_contravar; lra].
  apply Rplus_le_compat; apply Rmult_le_compat; lra.
Qed.
End Rates.
