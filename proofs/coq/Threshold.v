(* The direct Lemma 3.3: the cost of choosing a threshold on a validation sample. *)
From Oipac Require Export Weights.

Lemma change_of_measure {T U V} (P : law T) (Q : law U) (a : T -> V) (b : U -> V) (r : T -> R) :
  distribution P -> distribution Q ->
  (forall g, (forall v, 0 <= g v) -> E P (fun z => exp (r z) * g (a z)) <= E Q (fun z => g (b z))) ->
  forall n g, (forall s, 0 <= g s) ->
  E (iid P n) (fun s => exp (Sum r s) * g (map a s)) <= E (iid Q n) (fun s => g (map b s)).
Proof.
  intros p q step. induction n; intros g G; [rewrite !iid_O; simpl; rewrite exp_0; lra|].
  rewrite !iid_S. eapply Rle_trans; [|apply (step (fun v => E (iid Q n) (fun s => g (v :: map b s))))].
  - apply E_le; auto. intros z.
    eapply Rle_trans; [|apply Rmult_le_compat_l, (IHn (fun s => g (a z :: s))); auto; left; apply exp_pos].
    rewrite <- E_scale. right. apply E_ext. intros. simpl. rewrite exp_plus. ring.
  - intros. apply E_at_least; auto. exact _.
Qed.

Section Nested.
Context {T : Type} (P : law T) {valid : distribution P} (F : nat -> T -> bool) (k : nat) (eta x : R).
Hypotheses (nested : forall i j z, (i <= j)%nat -> F i z = true -> F j z = true) (Eta : 0 < eta) (X : 0 <= x).
Let c := 1 - exp (- eta).
Let mass j := E P (fun z => one (F j z)).
Let breaks (N : nat -> nat) j := if Rlt_dec (eta * INR (N j) + x) (INR k * c * mass j) then true else false.
Let broken N J := existsb (breaks N) (seq 0 J).
Let first N j := one (negb (broken N j) && breaks N j).
Let inside j o := match o with Some z => F j z | None => false end.
Let counts s j := count (inside j) s.
(* The law Q: each point is replaced, with chance c, by one outside every set. *)
Let Q := independent (fun (keep : bool) z => if keep then Some z else None) [(1 - c, true); (c, false)] P.

Let c_range : 0 < c < 1.
Proof. unfold c. pose proof (exp_pos (- eta)). pose proof (exp_increasing (- eta) 0). rewrite exp_0 in *. lra. Qed.
Let Q_distribution : distribution Q.
Proof.
  apply independent_distribution; auto. split; [|unfold E; simpl; lra].
  do 2 (constructor; [simpl; lra|]). constructor.
Qed.
Let first_ext N N' j : (forall i, (i <= j)%nat -> N i = N' i) -> first N j = first N' j.
Proof.
  intros same. unfold first. do 2 f_equal; [f_equal|unfold breaks; rewrite same; auto].
  unfold broken. induction j; [reflexivity|]. rewrite seq_S, !existsb_app, IHj by auto.
  simpl. unfold breaks. rewrite same; auto.
Qed.

Lemma first_break j : exp x * E (iid P k) (fun s => first (fun i => count (F i) s) j) <=
  E (iid Q k) (fun s => first (counts s) j).
Proof.
  assert (M : 0 <= mass j <= 1) by (apply E_one_range; auto). set (p := mass j) in *.
  set (d := 1 - p + p * c / 2). assert (0 < d) by (unfold d; nra).
  set (u := c * p / d). assert (U : 0 <= u) by (apply div_nonneg; nra).
  assert (Eu : u * d = c * p) by (unfold u; field; lra).
  set (hide := fun o => if inside j o then o else None).
  assert (hidden : forall s, first (counts (map hide s)) j = first (counts s) j).
  { intros. apply first_ext. intros i I. apply INR_eq. unfold counts. rewrite !count_Sum, Sum_map.
    apply Sum_ext. intros [z|] _; [|reflexivity]. unfold hide. simpl. specialize (nested i j z I).
    destruct (F j z); [reflexivity|]. destruct (F i z); [discriminate nested|]; reflexivity. }
  rewrite <- (E_ext _ _ _ hidden).
  eapply Rle_trans; [|apply (change_of_measure P Q (fun z => hide (Some z)) hide
    (fun z => u + - (eta + u) * one (F j z)) valid Q_distribution) with (g := fun s => first (counts s) j)].
  - rewrite <- E_scale. apply E_le_on; [exact _|]. intros s N%iid_length.
    rewrite <- (map_map Some hide), hidden, (first_ext (counts _) (fun i => count (F i) s)).
    2:{ intros. apply INR_eq. unfold counts. rewrite !count_Sum, Sum_map. reflexivity. }
    unfold first. destruct broken; [simpl; lra|]. unfold breaks. destruct Rlt_dec as [B|]; [|simpl; lra].
    apply Rmult_le_compat_r; [apply one_range|]. apply exp_le.
    rewrite Sum_plus, Sum_const, Sum_scale, <- count_Sum, N. fold p in B.
    pose proof (pos_INR (count (F j) s)). set (n := INR (count _ _)) in *. pose proof (pos_INR k).
    assert (c <= eta * (1 - c / 2)).
    { pose proof (exp_pade eta ltac:(lra)) as L. pose proof (exp_opp_mult eta).
      apply (Rmult_le_compat_r (exp (- eta))) in L; [|left; apply exp_pos].
      rewrite Rmult_assoc, exp_opp_mult in L. unfold c. lra. }
    assert (0 <= INR k * p) by nra.
    assert (n <= INR k * p * (1 - c / 2)) by (apply Rmult_le_reg_l with eta; nra).
    assert (u * (INR k * d) <= u * (INR k - n)) by (apply Rmult_le_compat_l; unfold d; lra).
    replace (u * (INR k * d)) with (INR k * (u * d)) in * by ring. rewrite Eu in *. lra.
  - intros g G. unfold Q. rewrite E_independent. unfold E at 2. simpl Sum. rewrite (E_const P (g (hide None))).
    rewrite (E_ext _ _ (fun z => (1 - c) * g (hide (Some z)) + (exp u - 1 + c) * g None * (1 + -1 * one (F j z)))).
    + rewrite E_plus, !E_scale, E_affine by auto. fold (mass j) p. change (hide None) with (@None T).
      enough ((exp u - 1) * (1 - p) <= c * p) by (specialize (G None); nra).
      pose proof (Rmult_le_compat_l d _ _ ltac:(lra) (exp_pade u U)) as L.
      replace (d * ((2 - u) * exp u)) with ((2 * d - u * d) * exp u) in L by ring.
      replace (d * (2 + u)) with (2 * d + u * d) in L by ring. rewrite Eu in L. unfold d in L. lra.
    + intros z. unfold hide, c. simpl. destruct (F j z); simpl.
      * replace (u + _) with (- eta) by ring. ring.
      * replace (u + _) with u by ring. ring.
  - intros. apply one_range.
Qed.

(* No set of a nested family has far fewer points than expected. A sample that first breaks the
   bound at set j is e^x times as likely under Q, and these events are disjoint. *)
Theorem nested_family J : exists bad : list T -> bool,
  E (iid P k) (fun s => one (bad s)) <= exp (- x) /\
  forall s j, bad s = false -> (j < J)%nat ->
    INR k * (1 - exp (- eta)) * E P (fun z => one (F j z)) <= eta * INR (count (F j) s) + x.
Proof.
  exists (fun s => broken (fun i => count (F i) s) J). split.
  - assert (split : forall N J, one (broken N J) = Sum (first N) (seq 0 J)).
    { intros N. induction J0; [reflexivity|]. rewrite seq_S, Sum_app, <- IHJ0. unfold first, broken.
      rewrite seq_S, existsb_app. simpl. destruct existsb, (breaks N J0); simpl; lra. }
    apply Rmult_le_reg_l with (exp x); [apply exp_pos|]. rewrite exp_opp_mult.
    eapply Rle_trans; [|apply (E_one_range (iid Q k) (valid := iid_distribution Q k Q_distribution)
      (fun s => broken (counts s) J))].
    rewrite !(E_ext _ _ _ (fun s => split _ J)), !E_Sum, <- Sum_scale. apply Sum_le. intros. apply first_break.
  - intros s j B I. apply Rnot_lt_le. intros L. apply Bool.not_true_iff_false in B. apply B, existsb_exists.
    exists j. split; [apply in_seq; lia|]. unfold breaks. destruct Rlt_dec; auto.
Qed.
End Nested.

Section Threshold.
Context {X : Type} (P : law (row X)) {valid : distribution P}.
Context (choose : nat -> (X -> nat) -> list (row X) -> nat) (best : best_threshold choose).
Context (M : nat) (score : X -> nat) (bounded : forall x, (score x <= M)%nat).

(* False positives and false negatives are two nested families. The Chernoff bound for threshold j
   is left as an exponential, to be merged with the training's. *)
Lemma validation_step k j t x theta b : (0 < k)%nat -> 0 < t -> 0 <= x -> 0 <= theta <= 1 ->
  chance_above (iid P k) (fun s => risk P (cut score (choose M score s))) ((1 + t) * (b + 2 * x / t) / INR k)
  <= 2 * exp (- x) + exp (theta * t * (INR k * risk P (cut score j) - b)).
Proof.
  intros K%lt_0_INR T X0 Th. set (eta := ln (1 + t)). assert (Ee : exp eta = 1 + t) by (apply exp_ln; lra).
  assert (Eta : 0 < eta) by (apply exp_lt_inv; rewrite exp_0; lra).
  set (FN := fun j (z : row X) => (snd z && (score (fst z) <? j)%nat)%bool).
  set (FP := fun j (z : row X) => (negb (snd z) && (S M - j <=? score (fst z))%nat)%bool).
  destruct (nested_family P FN k eta x) with (J := S (S M)) as (bad1 & B1 & G1); auto.
  { unfold FN. intros ? ? ? ?. rewrite !Bool.andb_true_iff, !Nat.ltb_lt. intuition lia. }
  destruct (nested_family P FP k eta x) with (J := S (S M)) as (bad2 & B2 & G2); auto.
  { unfold FP. intros ? ? ? ?. rewrite !Bool.andb_true_iff, !Nat.leb_le. intuition lia. }
  set (third := fun s => exp (- (theta * t * b) + theta * eta * INR (count (wrong (cut score j)) s))).
  apply Rle_trans with (E (iid P k) (fun s => one (bad1 s) + one (bad2 s) + third s)).
  - apply E_le; [exact _|]. intros s. assert (0 < third s) by apply exp_pos.
    specialize (G1 s (min (choose M score s) (S M))). specialize (G2 s (S M - choose M score s)%nat).
    destruct Rlt_dec as [L|], (bad1 s), (bad2 s); simpl one; try lra.
    enough (1 <= third s) by lra. apply exp_ge_1.
    specialize (G1 eq_refl ltac:(lia)). specialize (G2 eq_refl ltac:(lia)).
    pose proof (le_INR _ _ (best M score s j bounded)) as fewest. set (i := choose M score s) in *.
    assert (kinds : forall z, one (wrong (cut score i) z) = one (FN (min i (S M)) z) + one (FP (S M - i)%nat z)).
    { intros [z y]. unfold wrong, cut, FN, FP. cbn [fst snd]. specialize (bounded z).
      destruct y, (Nat.leb_spec i (score z)), (Nat.ltb_spec (score z) (min i (S M))),
        (Nat.leb_spec (S M - (S M - i)) (score z)); try lia; simpl; lra. }
    rewrite (errors_Sum (cut score i)), (Sum_ext _ _ _ (fun z _ => kinds z)), Sum_plus, <- !count_Sum in fewest.
    unfold risk in L. rewrite (E_ext _ _ _ kinds), E_plus in L. rewrite exp_Ropp, Ee in G1, G2.
    assert (C : 0 < INR k * (1 - / (1 + t))).
    { replace (1 - _) with (t / (1 + t)) by (field; lra). apply Rmult_lt_0_compat, Rdiv_lt_0_compat; lra. }
    apply (Rmult_lt_compat_l _ _ _ C) in L.
    replace (_ * (_ / INR k)) with (t * b + 2 * x) in L by (field; lra).
    apply (Rmult_le_compat_l eta) in fewest; [|lra]. unfold errors in fewest.
    assert (t * b <= eta * INR (count (wrong (cut score j)) s)) as N by lra.
    apply (Rmult_le_compat_l theta) in N; lra.
  - rewrite !E_plus. apply Rplus_le_compat; [lra|]. unfold third. rewrite E_exp_plus.
    eapply Rle_trans; [apply Rmult_le_compat_l, chernoff; auto; left; apply exp_pos|].
    rewrite <- exp_plus. apply exp_le. fold (risk P (cut score j)).
    assert (0 <= INR k * risk P (cut score j)) as R by (apply Rmult_le_pos; [lra|apply E_one_range; auto]).
    pose proof (exp_chord eta theta Th) as C. rewrite Ee, Rmult_comm in C.
    apply (Rmult_le_compat_l _ _ _ R) in C. lra.
Qed.

Theorem threshold_lemma k j level x : (0 < k)%nat -> 0 < level -> risk P (cut score j) <= level -> 0 < x ->
  chance_above (iid P k) (fun s => risk P (cut score (choose M score s)))
    ((sqrt (INR k * level) + sqrt (3 * x)) ^ 2 / INR k) <= 3 * exp (- x).
Proof.
  intros K ? L ?. pose proof (lt_0_INR _ K).
  destruct (positive_root (INR k * level)) as (p & ? & Ep & ->); [nra|].
  destruct (positive_root (3 * x)) as (q & ? & Eq & ->); [lra|].
  assert (T : 0 < q / p) by (apply Rdiv_lt_0_compat; lra).
  pose proof (validation_step k j (q / p) x 1 (p * p + x / (q / p)) K T ltac:(lra) ltac:(lra)) as V.
  replace ((1 + _) * _) with ((p + q) ^ 2) in V by (replace x with (q * q / 3) by lra; field; lra).
  eapply Rle_trans; [exact V|]. apply Rle_trans with (2 * exp (- x) + exp (- x)); [|lra].
  apply Rplus_le_compat_l, exp_le. assert (q / p * (x / (q / p)) = x) by (field; lra).
  assert (INR k * risk P (cut score j) <= p * p) by nra. nra.
Qed.
End Threshold.
