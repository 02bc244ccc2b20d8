(* The risk of the bagged learner, with all bags and with finitely many. *)
From Oipac Require Export Training Threshold.

Lemma clip_range g w : 0 <= clip g w <= 1.
Proof. unfold clip, Rmax, Rmin. repeat destruct Rle_dec; lra. Qed.
Lemma clip_complement g w : g < 1 / 2 -> clip g (1 - w) = 1 - clip g w.
Proof.
  intros. unfold clip. replace ((1 - w - g) / _) with (1 - (w - g) / (1 - 2 * g)) by (field; lra).
  unfold Rmax, Rmin. repeat destruct Rle_dec; lra.
Qed.
Lemma clip_mono g v w : g < 1 / 2 -> v <= w -> clip g v <= clip g w.
Proof. intros. apply Rle_max_compat_l, Rle_min_compat_l, div_le_div; lra. Qed.
Lemma clip_at_most g w b : g < 1 / 2 -> 0 <= b -> w - g <= b -> clip g w <= / (1 - 2 * g) * b.
Proof.
  intros. rewrite (Rmult_comm _ b). apply Rmax_lub; [apply div_nonneg; lra|].
  eapply Rle_trans; [apply Rmin_r|apply div_le_div; lra].
Qed.

Lemma masks_half {T} n : forall (s : list T) f, (length s <= n)%nat ->
  Sum (fun m => f (select m s)) (masks n) = 2 ^ n * half s f.
Proof.
  induction n; intros [|a s] f N; simpl in N; try lia; [rewrite half_nil; unfold select; simpl; lra| |];
    cbn [masks]; rewrite Sum_app, !Sum_map.
  - rewrite (Sum_ext _ (fun m => f (select m []))), (Sum_ext (fun m => f (select (false :: m) _)) (fun m => f (select m []))),
      IHn; [simpl; lra|simpl; lia| |]; intros []; reflexivity.
  - pose proof (IHn s f ltac:(lia)). pose proof (IHn s (fun t => f (a :: t)) ltac:(lia)).
    rewrite half_cons. unfold select in *. simpl in *. lra.
Qed.
Lemma select_firstn {T} t : forall m (s : list T), select (firstn t m) s = select m (firstn t s).
Proof. unfold select. induction t; intros [|[] m] [|a s]; simpl; rewrite ?IHt; reflexivity. Qed.
Lemma Sum_all_bags {T} k (s : list T) f : Sum (fun bag => f (select bag s)) (all_bags k) =
  2 ^ (2 * k - 1) * Sum (fun t => half (firstn t s) f) (seq k k).
Proof.
  unfold all_bags. rewrite Sum_flat_map, <- Sum_scale. apply Sum_ext. intros t ?%in_seq.
  rewrite Sum_map, <- masks_half by (rewrite firstn_length; lia).
  apply Sum_ext. intros. rewrite select_firstn. reflexivity.
Qed.
Lemma all_bags_length k : INR (length (all_bags k)) = 2 ^ (2 * k - 1) * INR k.
Proof.
  pose proof (Sum_all_bags k (@nil unit) (fun _ => 1)) as S.
  rewrite (Sum_ext (fun t => half _ _) (fun _ => 1)), !Sum_const, seq_length in S; [lra|].
  intros. unfold half. apply E_const, _.
Qed.
Lemma all_bags_exist k : (0 < k)%nat -> (0 < length (all_bags k))%nat.
Proof.
  intros ?%lt_0_INR. apply INR_lt. rewrite all_bags_length.
  apply Rmult_lt_0_compat; [apply pow_lt|]; lra.
Qed.

Section Votes.
Context {X : Type} (P : law (row X)) {valid : distribution P} (A : list (row X) -> X -> bool).
(* The share of the bags that err on z. *)
Definition loss bags s z := E (uniform bags) (fun bag => one (wrong (A (select bag s)) z)).

(* Some threshold does as well as the clipped vote: threshold i + 1 is drawn with chance F (i + 1) - F i. *)
Theorem some_threshold bags s g : (0 < length bags)%nat -> 0 <= g < 1 / 2 ->
  exists j, risk P (cut (votes A bags s) j) <= E P (fun z => clip g (loss bags s z)).
Proof.
  intros M0%lt_0_INR [G0 G]. set (M := length bags) in *. set (r := fun j => risk P (cut (votes A bags s) j)).
  assert (exists j, forall i, (i <= M)%nat -> r j <= r i) as [j least].
  { generalize M. intros n. induction n as [|n [j IH]]; [exists O; intros i ->%Nat.le_0_r; lra|].
    destruct (Rle_dec (r j) (r (S n))); [exists j|exists (S n)];
      intros i [I%IH| ->]%Nat.le_succ_r; lra. }
  exists j. fold (r j). set (F := fun i => clip g (INR i / INR M)).
  assert (zero : clip g 0 = 0).
  { pose proof (clip_range g 0). pose proof (clip_at_most g 0 0). lra. }
  assert (F0 : F O = 0) by (unfold F, Rdiv; rewrite Rmult_0_l; exact zero).
  assert (FM : F M = 1).
  { unfold F. replace (INR M / INR M) with (1 - 0) by (field; lra). rewrite clip_complement; lra. }
  assert (steps : forall v a b n, Sum (fun i => (F (S i) - F i) * (if (S i <=? v)%nat then a else b)) (seq 0 n)
                                  = a * F (min v n) + b * (F n - F (min v n))).
  { intros. induction n; [rewrite Nat.min_0_r, F0; simpl; lra|].
    rewrite seq_S, Sum_app, IHn, Sum_cons. change (0 + n)%nat with n.
    destruct (Nat.leb_spec (S n) v); [rewrite !Nat.min_r|rewrite !Nat.min_l]; try lia; simpl; lra. }
  apply Rle_trans with (Sum (fun i => E P (fun z => (F (S i) - F i) * one (wrong (cut (votes A bags s) (S i)) z))) (seq 0 M)).
  - pose proof (steps O 0 (r j) M) as total. simpl min in total. rewrite F0, FM in total.
    replace (r j) with (0 * 0 + r j * (1 - 0)) by ring. rewrite <- total. apply Sum_le. intros i ?%in_seq.
    rewrite E_scale. apply Rmult_le_compat_l; [|apply least; lia].
    enough (F i <= F (S i)) by lra. apply clip_mono, div_le_div, le_INR; auto.
  - rewrite <- E_Sum. right. apply E_ext. intros [x y]. set (v := votes A bags s x).
    rewrite (Sum_ext _ (fun i => (F (S i) - F i) * (if (S i <=? v)%nat then one (negb y) else one y))).
    2:{ intros. unfold wrong, cut. cbn [fst snd]. fold v. destruct (_ <=? _)%nat, y; reflexivity. }
    rewrite steps, Nat.min_l, FM by apply count_le_length. unfold loss. rewrite E_uniform.
    rewrite (Sum_ext _ (fun bag => one y + (1 - 2 * one y) * one (A (select bag s) x))).
    2:{ intros. unfold wrong. simpl. destruct A, y; simpl; lra. }
    rewrite Sum_plus, Sum_const, Sum_scale, <- count_Sum. fold M (votes A bags s x) v. unfold F.
    destruct y; simpl one; [rewrite <- clip_complement by lra|]; ring_simplify; f_equal; field; lra.
Qed.

Lemma excess_of_mean k g s : (0 < k)%nat ->
  INR k * E P (fun z => Rmax 0 (loss (all_bags k) s z - g)) <= excess k P A g s.
Proof.
  intros K%lt_0_INR. unfold excess. rewrite <- E_Sum, <- E_scale. apply E_le; auto. intros z.
  apply Rmax_case; [rewrite Rmult_0_r; apply Sum_nonneg; intros; apply Rmax_l|].
  apply Rle_trans with (Sum (fun t => weight A (firstn t s) z + - g) (seq k k));
    [|apply Sum_le; intros; apply Rmax_r].
  unfold loss. rewrite E_uniform, all_bags_length, (Sum_all_bags k s (fun t => one (wrong (A t) z))).
  rewrite Sum_plus, Sum_const, seq_length. right. unfold half, weight. field.
  split; [|apply pow_nonzero]; lra.
Qed.

(* A threshold for bags whose loss is at most r times the mean loss, up to [rest]. *)
Lemma threshold_for_bags k bags s g r m (rest : row X -> R) :
  (0 < k)%nat -> (0 < length bags)%nat -> 0 <= r -> 0 <= m < 1 / 2 ->
  (forall z, clip m (loss bags s z) <= r / (1 - 2 * m) * Rmax 0 (loss (all_bags k) s z - g) + rest z) ->
  exists j, INR k * risk P (cut (votes A bags s) j) <= r / (1 - 2 * m) * excess k P A g s + INR k * E P rest.
Proof.
  intros K B ? M C. destruct (some_threshold bags s m B M) as [j J]. exists j.
  apply (E_le P) in C. rewrite E_plus, E_scale in C. pose proof (excess_of_mean k g s K).
  assert (0 <= r / (1 - 2 * m)) by (apply div_nonneg; lra). apply lt_0_INR in K. nra.
Qed.

Lemma bags_moment k M l s z : (0 < k)%nat -> (0 < M)%nat -> 0 < l ->
  E (iid (uniform (all_bags k)) M)
    (fun bags => exp (l * INR M * (loss bags s z - (exp l - 1) / l * loss (all_bags k) s z))) <= 1.
Proof.
  intros ?%all_bags_exist%uniform_distribution ?%lt_0_INR ?.
  set (m := INR M * ((exp l - 1) * loss (all_bags k) s z)).
  rewrite (E_ext_on _ _ (fun bags => exp (- m + l * INR (count (fun bag => wrong (A (select bag s)) z) bags)))).
  - rewrite E_exp_plus, <- (exp_opp_mult m), Rmult_comm.
    apply Rmult_le_compat_r; [left; apply exp_pos|apply chernoff; assumption].
  - intros bags N%iid_length. f_equal. unfold loss at 1, m. rewrite E_uniform, count_Sum, N. field. lra.
Qed.
End Votes.

Lemma small_first {T U} (P : law T) (Q : law U) f s : distribution Q -> small P f s ->
  small (independent pair P Q) (fun w => f (fst w)) s.
Proof.
  intros q [? M]. split; auto. rewrite E_independent. simpl.
  erewrite E_ext; [exact M|]. intros. apply E_const, q.
Qed.
Lemma confidence delta : 0 < delta < 1 -> 1 <= ln (3 / delta) /\ 3 * exp (- ln (3 / delta)) = delta.
Proof.
  intros. assert (3 <= 3 / delta) by (apply le_div; lra). split.
  - apply le_ln_of_exp. pose proof exp_le_3. lra.
  - rewrite exp_Ropp, exp_ln by lra. field. lra.
Qed.
Lemma thirds n : (6 <= n -> 0 < n / 3 /\ 3 * (n / 3) <= n <= 3 * (n / 3) + 2)%nat.
Proof. pose proof (Nat.div_mod n 3). pose proof (Nat.mod_upper_bound n 3). lia. Qed.
Lemma ratio_at_least_one l : 0 < l -> 1 <= (exp l - 1) / l.
Proof. intros. pose proof (exp_ineq1_le l). apply le_div; lra. Qed.

Section Learner.
Context {X : Type} (H : (X -> bool) -> Prop) (A : list (row X) -> X -> bool).
Context (choose : nat -> (X -> nat) -> list (row X) -> nat) (P : law (row X)) (h : X -> bool).
Context (K delta : R) (n : nat) {valid : distribution P}.
Hypotheses (best : best_threshold choose) (N : (6 <= n)%nat) (D : 0 < delta < 1).
Let k := (n / 3)%nat.
Let x := ln (3 / delta).
Let K0 : (0 < k)%nat := proj1 (thirds n N).

(* Given the training rows and the bags, the Chernoff step fails with probability at most
   exp ((level - T) / s), whose mean is the training's own moment. So it costs no further x. *)
Theorem validated_bound Bags (level bad : list (row X) -> list (list bool) -> R) T s d :
  distribution Bags -> 0 < T <= 2 * x * (s * s) ->
  small (independent pair (iid P (2 * k - 1)) Bags) (fun w => level (fst w) (snd w) - (T - s * x)) s ->
  (forall rows bags, occurs Bags bags -> 1 <= bad rows bags \/
     0 <= bad rows bags /\ exists j, INR k * risk P (cut (votes A bags rows) j) <= level rows bags) ->
  (forall rows, E Bags (bad rows) <= d) ->
  failure A choose P n Bags (validated (INR k) x T) <= delta + d.
Proof.
  intros VB [T0 TS] [S0 moment] good rare. destruct (confidence delta D) as [X1 Ed]. fold x in X1, Ed.
  unfold failure, validated. fold k. pose proof (lt_0_INR _ K0).
  destruct (positive_root T T0) as (p & ? & Ep & ->).
  destruct (positive_root (2 * x)) as (q & ? & Eq & ->); [lra|].
  assert (Theta : 0 <= p / (q * s) <= 1).
  { assert (0 < q * s) by nra. split; [apply div_nonneg; lra|apply div_le; [lra|]].
    apply Rsqr_incr_0_var; unfold Rsqr; nra. }
  set (fails := fun rows bags => chance_above (iid P k)
    (fun v => risk P (cut (votes A bags rows) (choose (length bags) (votes A bags rows) v))) ((p + q) ^ 2 / INR k)).
  apply Rle_trans with (E (iid P (2 * k - 1)) (fun rows => E Bags (fails rows))).
  { right. unfold fails, chance_above. rewrite E_independent, E_swap, (E_swap _ Bags). apply E_ext. intros bags.
    rewrite <- (iid_blocks P _ _ n); [reflexivity|]. pose proof (thirds n N). unfold k. lia. }
  rewrite E_independent in moment. cbn [fst snd] in moment.
  eapply Rle_trans; [apply (E_le_affine _ (2 * exp (- x) + d) (exp (- x)))|
    apply (Rmult_le_compat_l (exp (- x))) in moment; [|left; apply exp_pos];
    eapply Rle_trans; [apply Rplus_le_compat_l, moment|lra]].
  intros rows. cbv beta. rewrite <- E_exp_plus. specialize (rare rows).
  apply Rle_trans with (E Bags (fun bags => 2 * exp (- x) + bad rows bags
    + exp (- x + (level rows bags - (T - s * x)) / s))); [|rewrite !E_plus, E_const by auto; lra].
  apply E_le_on; auto. intros bags [B|(B & j & J)]%(good rows).
  - pose proof (exp_pos (- x)). pose proof (exp_pos (- x + (level rows bags - (T - s * x)) / s)).
    enough (fails rows bags <= 1) by lra. apply E_at_most; [exact _|]. intros. destruct Rlt_dec; lra.
  - pose proof (validation_step P choose best (length bags) (votes A bags rows) (fun _ => count_le_length _ _)
      k j (q / p) x _ T K0 ltac:(apply Rdiv_lt_0_compat; lra) ltac:(lra) Theta) as V.
    replace ((1 + _) * _) with ((p + q) ^ 2) in V by (rewrite Ep, Eq; field; lra).
    eapply Rle_trans; [exact V|]. apply Rplus_le_compat; [lra|]. apply exp_le.
    apply Rle_trans with ((INR k * risk P (cut (votes A bags rows) j) - T) / s); [right; field; lra|].
    apply Rle_trans with ((level rows bags - T) / s); [apply div_le_div|right; field]; lra.
Qed.

Hypotheses (erm : exact_erm H A) (width : width_constant H K) (Hh : H h).
Variable g : R.
Hypothesis G : 0 < g.
Let Q := training (INR k) (risk P h) K x g.

Lemma training_with Bags : distribution Bags -> g < 1 / 2 -> exists s, 1 <= s /\ 1 <= x <= Q /\ Q <= x * (s * s) /\
  small (independent pair (iid P (2 * k - 1)) Bags : law (_ * list (list bool)))
    (fun w => excess k P A g (fst w) - (Q - s * x)) s.
Proof.
  intros VB G1. destruct (confidence delta D) as [X1 _]. fold x in X1.
  destruct (training_bound k K0 P h H A K g erm width Hh (conj G G1) x) as (s & ? & ? & M); [lra|].
  exists s. repeat (split; [tauto|]). apply (small_first _ _ _ _ VB M).
Qed.

Theorem bagging_all_bags : g < 1 / 2 ->
  failure A choose P n (every_bag n) (validated (INR k) x (Q / (1 - 2 * g))) <= delta.
Proof.
  intros G1. unfold every_bag. fold k. destruct (training_with [(1, all_bags k)] _ G1) as (s & ? & ? & ? & M).
  set (c := 1 / (1 - 2 * g)). assert (1 <= c) by (apply le_div; lra).
  replace (Q / _) with (c * Q) by (unfold c; field; lra). rewrite <- (Rplus_0_r delta).
  apply (validated_bound _ (fun rows _ => c * excess k P A g rows) (fun _ _ => 0) _ (c * s) 0 _).
  - split; [nra|]. assert (Q <= c * (2 * (x * (s * s)))) by nra. nra.
  - apply (small_scale _ c _ _ _ M); intros; lra.
  - intros rows ? [<-|[]]. right. split; [lra|].
    destruct (threshold_for_bags P A k (all_bags k) rows g 1 g (fun _ => 0)) as [j J];
      auto using all_bags_exist; try lra.
    + intros. unfold Rdiv. rewrite Rmult_1_l, Rplus_0_r. apply clip_at_most; auto using Rmax_l, Rmax_r.
    + exists j. rewrite E_const in J by auto. simpl snd. unfold c. lra.
  - intros. rewrite E_sure. lra.
Qed.

Variables (M : nat) (l : R).
Hypotheses (M0 : (0 < M)%nat) (L : 0 < l).
Let r := (exp l - 1) / l.
Let R1 : 1 <= r := ratio_at_least_one l L.
Local Instance drawn_distribution : distribution (drawn_bags n M).
Proof. apply iid_distribution, uniform_distribution, all_bags_exist, K0. Qed.
Let gap bags rows z := loss A bags rows z - r * loss A (all_bags k) rows z.

Theorem bagging_few_bags delta' : 0 < delta' <= 1 -> let s := ln (INR k / delta') / (l * INR M) in
  2 * r * g + 2 * s < 1 ->
  failure A choose P n (drawn_bags n M) (validated (INR k) x (r * Q / (1 - 2 * r * g - 2 * s) + 1))
  <= delta + delta'.
Proof.
  intros D' e room. assert (LM : 0 < l * INR M) by (apply lt_0_INR in M0; nra).
  assert (1 <= INR k) by (apply (le_INR 1), K0). assert (1 <= INR k / delta') by (apply le_div; lra).
  assert (0 <= e) by (apply div_nonneg, LM; apply le_ln_of_exp; rewrite exp_0; lra).
  destruct (training_with (drawn_bags n M) _ ltac:(nra)) as (s & ? & ? & ? & moment).
  set (c := r / (1 - 2 * (r * g + e))). assert (1 <= c) by (apply le_div; nra).
  replace (r * Q / _) with (c * Q) by (unfold c; field; lra).
  set (rest := fun rows bags z => exp (- (l * INR M * e) + l * INR M * gap bags rows z)).
  apply (validated_bound _ (fun rows _ => c * excess k P A g rows + 1)
           (fun rows bags => INR k * E P (rest rows bags)) _ (c * s) _ _).
  - split; [nra|]. assert (Q <= c * (x * (s * s))) by nra. nra.
  - apply (small_scale _ c _ _ _ moment); intros; lra.
  - intros rows bags B%iid_length. destruct (Rle_dec 1 (INR k * E P (rest rows bags))); [auto|right]. split.
    { apply Rmult_le_pos, E_at_least; auto; [lra|]. left. apply exp_pos. }
    destruct (threshold_for_bags P A k bags rows g r (r * g + e) (rest rows bags)) as [j J];
      try lia; try nra; [|exists j; unfold c; lra].
    intros z. fold c. pose proof (Rmax_l 0 (loss A (all_bags k) rows z - g)).
    pose proof (Rmax_r 0 (loss A (all_bags k) rows z - g)). set (w := Rmax _ _) in *.
    destruct (Rle_dec (gap bags rows z) e) as [near|far].
    + assert (0 < rest rows bags z) by apply exp_pos.
      eapply Rle_trans; [apply (clip_at_most _ _ (r * w)); unfold gap in near; nra|]. unfold c, Rdiv. lra.
    + assert (1 <= rest rows bags z) by (apply exp_ge_1; nra).
      pose proof (clip_range (r * g + e) (loss A bags rows z)). nra.
  - intros rows. rewrite E_scale, E_swap, <- E_scale. apply E_at_most; auto. intros z. unfold rest.
    rewrite E_exp_plus, <- Rmult_assoc. replace (INR k * _) with delta'.
    + pose proof (bags_moment A k M l rows z K0 M0 L) as B. apply (Rmult_le_compat_l delta') in B; [|lra].
      rewrite Rmult_1_r in B. exact B.
    + replace (l * INR M * e) with (ln (INR k / delta')) by (unfold e; field; nra).
      rewrite exp_Ropp, exp_ln by lra. field. lra.
Qed.

Theorem bagging_many_bags : 2 * r * g < 1 ->
  failure A choose P n (drawn_bags n M)
    (validated (INR k) x ((r * Q + INR k * (x + ln 2) / (l * INR M)) / (1 - 2 * r * g))) <= delta.
Proof.
  intros room. pose proof (lt_0_INR _ M0). pose proof (lt_0_INR _ K0). assert (LM : 0 < l * INR M) by nra.
  destruct (training_with (drawn_bags n M) _ ltac:(nra)) as (s & ? & ? & ? & moment).
  set (over := fun rows bags => E P (fun z => Rmax 0 (gap bags rows z))).
  assert (noise : small (independent pair (iid P (2 * k - 1)) (drawn_bags n M))
                    (fun w => - ln 2 + l * INR M * over (fst w) (snd w)) 1).
  { apply small_of_moment. rewrite E_exp_plus, exp_Ropp, exp_ln, E_independent by lra.
    apply Rle_trans with (/ 2 * 2); [apply Rmult_le_compat_l|]; try lra.
    apply E_at_most; [exact _|]. intros rows. cbn [fst snd]. eapply Rle_trans.
    { apply E_le; [exact _|]. intros bags. unfold over. rewrite <- E_scale. apply exp_jensen, valid. }
    rewrite E_swap. apply E_at_most; auto. intros z.
    eapply Rle_trans; [apply (E_le_affine _ 1 1 (fun bags => exp (l * INR M * gap bags rows z)))|].
    - intros bags. pose proof (exp_pos (l * INR M * gap bags rows z)).
      apply Rmax_case; rewrite ?Rmult_0_r, ?exp_0; lra.
    - pose proof (bags_moment A k M l rows z K0 M0 L). unfold drawn_bags, gap, r. fold k. lra. }
  set (c := r / (1 - 2 * (r * g))). assert (1 <= c) by (apply le_div; nra).
  set (b := INR k / (l * INR M) / (1 - 2 * (r * g))). assert (0 < b) by (repeat apply Rdiv_lt_0_compat; lra).
  replace ((r * Q + _) / _) with (c * Q + b * (x + ln 2)) by (unfold b, c; field; lra).
  rewrite <- (Rplus_0_r delta). pose proof ln2_range.
  apply (validated_bound _ (fun rows bags => c * excess k P A g rows + b * (l * INR M * over rows bags))
           (fun _ _ => 0) _ (c * s + b * 1) 0 _).
  - split; [nra|]. assert (Q <= c * (x * (s * s))) by nra. assert (1 <= c * s) by nra.
    assert (c * Q <= x * (c * s * (c * s))) by nra. set (cs := c * s) in *.
    assert (0 <= x * b) by nra. assert (x * b <= x * b * cs) by nra. nra.
  - apply (small_mix _ c b _ _ _ _ _ moment noise); intros; lra.
  - intros rows bags B%iid_length. right. split; [lra|].
    destruct (threshold_for_bags P A k bags rows g r (r * g)
      (fun z => / (1 - 2 * (r * g)) * Rmax 0 (gap bags rows z))) as [j J]; try lia; try nra.
    + intros z. pose proof (Rmax_l 0 (loss A (all_bags k) rows z - g)).
      pose proof (Rmax_r 0 (loss A (all_bags k) rows z - g)). set (w := Rmax _ _) in *.
      pose proof (Rmax_l 0 (gap bags rows z)). pose proof (Rmax_r 0 (gap bags rows z)).
      set (v := Rmax 0 (gap _ _ _)) in *. unfold gap in *.
      eapply Rle_trans; [apply (clip_at_most _ _ (r * w + v)); nra|]. unfold Rdiv. lra.
    + exists j. eapply Rle_trans; [exact J|]. rewrite E_scale. right. unfold b, c, over. field. lra.
  - intros. rewrite E_const by exact _. lra.
Qed.
End Learner.
