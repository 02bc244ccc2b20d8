(* Haussler's packing bound for classes of VC dimension d. The proof bounds from both sides how
   uncertain a random member's label is at a random point, given its labels at m others. *)
From Oipac Require Export Martingales.

Definition distance {X} (D : list X) (f g : X -> bool) : R := INR (count (fun x => xorb (f x) (g x)) D).
Definition separated {X} (D : list X) eps := ForallOrdPairs (fun f g => eps * INR (length D) < distance D f g).
Definition haussler_bound {X} (H : (X -> bool) -> Prop) (d : nat) : Prop :=
  forall D eps family, D <> [] -> 0 < eps <= 1 -> Forall H family -> separated D eps family ->
  INR (length family) <= exp 1 * (INR d + 1) * (2 * exp 1 / eps) ^ d.

(** Weights q on the cube. An edge weighs as much as its lighter end. *)
Definition face (b : bool) (q : list bool -> R) v := q (b :: v).
Definition faces (op : R -> R -> R) q v := op (face true q v) (face false q v).
Fixpoint edges m q : R := match m with O => 0
  | S m => edges m (face true q) + edges m (face false q) + Sum (faces Rmin q) (masks m) end.
Definition occupied (a : R) : R := if Rlt_dec 0 a then 1 else 0.
(* The support of q shatters no d coordinates. *)
Definition shatters_fewer m d (q : list bool -> R) := forall marks, length marks = m ->
  (forall y, length y = count (fun b => b) marks -> exists v, length v = m /\ 0 < q v /\ select marks v = y) ->
  (count (fun b => b) marks < d)%nat.

Lemma Sum_masks q m : Sum q (masks (S m)) = Sum (face true q) (masks m) + Sum (face false q) (masks m).
Proof. cbn [masks]. rewrite Sum_app, !Sum_map. reflexivity. Qed.
Lemma Sum_faces (f : R -> R) q m : Sum (fun v => f (q v)) (masks (S m)) =
  Sum (fun v => f (faces Rmax q v)) (masks m) + Sum (fun v => f (faces Rmin q v)) (masks m).
Proof.
  rewrite Sum_masks, <- !Sum_plus. apply Sum_ext. intros. unfold faces, face, Rmax, Rmin. destruct Rle_dec; lra.
Qed.
Lemma edges_sorted m : forall p q, edges m p + edges m q <=
  edges m (fun v => Rmax (p v) (q v)) + edges m (fun v => Rmin (p v) (q v)).
Proof.
  induction m; intros; simpl; [lra|].
  pose proof (IHm (face true p) (face true q)). pose proof (IHm (face false p) (face false q)).
  enough (Sum (faces Rmin p) (masks m) + Sum (faces Rmin q) (masks m) <=
    Sum (faces Rmin (fun v => Rmax (p v) (q v))) (masks m) + Sum (faces Rmin (fun v => Rmin (p v) (q v))) (masks m))
    by (unfold face in *; lra).
  rewrite <- !Sum_plus. apply Sum_le. intros v _. unfold faces, face, Rmax, Rmin.
  destruct (Rle_dec (p (true :: v)) (q (true :: v))), (Rle_dec (p (false :: v)) (q (false :: v)));
    repeat destruct Rle_dec; lra.
Qed.
Lemma shatters_faces m d q : shatters_fewer (S m) d q ->
  shatters_fewer m d (faces Rmax q) /\ shatters_fewer m (pred d) (faces Rmin q).
Proof.
  intros F. split; intros marks N all.
  - apply (F (false :: marks)); [simpl; auto|]. intros y (v & ? & Q & ?)%all.
    unfold faces, Rmax in Q. destruct Rle_dec; [exists (false :: v)|exists (true :: v)]; simpl; auto.
  - apply Nat.lt_succ_lt_pred, (F (true :: marks)); [simpl; auto|].
    intros [|b y] [= (v & ? & [? ?]%Rmin_Rgt_l & <-)%all]. exists (b :: v). destruct b; simpl; auto.
Qed.

(* The density of the one-inclusion graph, and Sauer's lemma, by one induction. *)
Lemma density_and_size t m : 0 < t <= 1 -> forall d q, (forall v, 0 <= q v) -> shatters_fewer m d q ->
  let size := Sum (fun v => occupied (q v)) (masks m) in
  edges m q <= INR (pred d) * Sum q (masks m) /\ size * t ^ d <= t * (1 + t) ^ m /\
  (d = O -> Sum q (masks m) <= 0 /\ size <= 0).
Proof.
  intros T. induction m; intros d q Q F; cbv zeta.
  - assert (0 < q [] -> (0 < d)%nat) as D.
    { intros. apply (F []); auto. intros y ->%length_zero_iff_nil. exists []. auto. }
    simpl. specialize (Q []). pose proof (pos_INR (pred d)). split; [nra|].
    unfold occupied. destruct Rlt_dec as [?%D|]; [|split; intros; lra].
    destruct d; [lia|]. split; [|lia]. pose proof (pow_incr t 1 d ltac:(lra)). rewrite pow1 in *. simpl. nra.
  - destruct (shatters_faces m d q F) as [F1 F2].
    apply IHm in F1 as (E1 & S1 & Z1); [|intros; unfold faces; apply Rmax_case; apply Q].
    apply IHm in F2 as (E2 & S2 & Z2); [|intros; unfold faces; apply Rmin_case; apply Q].
    pose proof (edges_sorted m (face true q) (face false q)) as sorted. fold (faces Rmax q) (faces Rmin q) in sorted.
    rewrite (Sum_faces occupied), (Sum_faces (fun a => a) q m
      : Sum q _ = Sum (faces Rmax q) (masks m) + Sum (faces Rmin q) (masks m)).
    cbn [edges]. pose proof (pow_le (1 + t) m ltac:(lra)).
    destruct d as [|[|d]]; cbn [pred pow] in *; rewrite ?S_INR in *; change (INR 0) with 0 in *.
    + destruct Z1, Z2; auto. repeat split; nra.
    + destruct Z2; auto. repeat split; try lia; nra.
    + repeat split; try lia; [lra|]. apply (Rmult_le_compat_l t) in S2; lra.
Qed.

Section Family.
Context {X : Type}.
Implicit Types (F : list (X -> bool)) (D : list X).
(* [cell F D v] holds the members of F that label D as v. [doubt F D x] counts the members that are in
   the minority of their cell at x. *)
Fixpoint cell F D (v : list bool) := match D, v with
  | x :: D, b :: v => cell (filter (fun f => Bool.eqb (f x) b) F) D v | _, _ => F end.
Definition table F D v := INR (length (cell F D v)).
Definition minority F x := Rmin (table F [x] [true]) (table F [x] [false]).
Definition doubt F D x := Sum (fun v => minority (cell F D v) x) (masks (length D)).

Lemma cell_filter p D : forall F v, cell (filter p F) D v = filter p (cell F D v).
Proof.
  induction D as [|x D IH]; intros F [|b v]; auto. simpl. rewrite <- IH. f_equal.
  induction F as [|f F]; auto. simpl. destruct (p f) eqn:A, (Bool.eqb _ _) eqn:B; simpl; rewrite ?A, ?B; congruence.
Qed.
Lemma cell_member D : forall F v f, length v = length D -> In f (cell F D v) -> In f F /\ map f D = v.
Proof.
  induction D as [|x D IH]; intros F [|b v] f [=]; auto.
  intros [[? <-%Bool.eqb_prop]%filter_In <-]%IH; auto.
Qed.
Lemma cell_separated D' eps D : forall F v, separated D' eps F -> separated D' eps (cell F D v).
Proof.
  induction D as [|x D IH]; intros F [|b v] S; auto. apply IH.
  induction S as [|f F far]; simpl; [constructor|]. destruct Bool.eqb; auto. constructor; auto.
  eapply incl_Forall; [apply incl_filter|exact far].
Qed.
Lemma table_total D : forall F, Sum (table F D) (masks (length D)) = INR (length F).
Proof.
  induction D as [|x D IH]; intros; [unfold table; simpl; lra|]. cbn [length]. rewrite Sum_masks.
  unfold face, table in *. cbn [cell]. rewrite !IH, <- plus_INR. f_equal.
  induction F as [|f F]; simpl; [|destruct (f x); simpl]; lia.
Qed.
Lemma doubt_edges D : forall F, leave_one_out (doubt F) (held_out D) = edges (length D) (table F D).
Proof.
  induction D as [|x D IH]; intros; [reflexivity|]. rewrite held_out_cons, Rplus_comm. cbn [length edges]. f_equal.
  - change (face ?b (table F (x :: D))) with (table (filter (fun f => Bool.eqb (f x) b) F) D).
    rewrite <- !IH. unfold leave_one_out. rewrite <- Sum_plus. apply Sum_ext. intros. apply Sum_masks.
  - apply Sum_ext. intros. unfold faces, face, minority, table. simpl. rewrite !cell_filter. reflexivity.
Qed.

Lemma minority_of_separated D eps F : 0 <= eps -> separated D eps F ->
  eps * INR (length D) / 2 * (INR (length F) - occupied (INR (length F))) <= Sum (minority F) D.
Proof.
  intros ? S. set (side := fun F x b => Sum (fun f : X -> bool => one (Bool.eqb (f x) b)) F).
  assert (sides : forall x b, table F [x] [b] = side F x b) by (intros; apply count_Sum).
  assert (pairs : eps * INR (length D) / 2 * (INR (length F) * (INR (length F) - 1))
                  <= Sum (fun x => side F x true * side F x false) D).
  { clear sides. induction S as [|f F far _ IH]; [unfold side; simpl; rewrite Sum_const; lra|].
    rewrite (Sum_ext _ (fun x => side F x true * side F x false + side F x (negb (f x))))
      by (intros x _; unfold side; simpl; destruct (f x); simpl; ring).
    rewrite Sum_plus. cbn [length]. rewrite S_INR.
    enough (INR (length F) * (eps * INR (length D)) <= Sum (fun x => side F x (negb (f x))) D) by lra.
    clear IH. unfold side. induction far as [|g F G]; [simpl; rewrite Sum_const; lra|].
    cbn [length]. rewrite S_INR. simpl Sum. rewrite Sum_plus. unfold distance in G. rewrite count_Sum in G.
    rewrite (Sum_ext _ (fun x => one (Bool.eqb (g x) (negb (f x))))) in G; [lra|].
    intros x _. destruct (f x), (g x); reflexivity. }
  pose proof (pos_INR (length F)). unfold occupied. destruct Rlt_dec.
  - apply Rmult_le_reg_l with (INR (length F)); auto. eapply Rle_trans; [|eapply Rle_trans; [exact pairs|]]; [lra|].
    rewrite <- Sum_scale. apply Sum_le. intros x _. rewrite <- !sides, <- (table_total [x] F). unfold minority. simpl.
    assert (0 <= table F [x] [true]) by apply pos_INR. assert (0 <= table F [x] [false]) by apply pos_INR.
    apply Rmin_case; nra.
  - replace (INR (length F) - 0) with 0 by lra. rewrite Rmult_0_r.
    apply Sum_nonneg. intros. unfold minority. apply Rmin_case; apply pos_INR.
Qed.

Lemma table_shatters H d F D : vc_at_most H d -> Forall H F -> shatters_fewer (length D) (S d) (table F D).
Proof.
  intros vc members marks N all.
  assert (lengths : length (select marks D) = count (fun b => b) marks).
  { clear all. revert D N. unfold select, count. induction marks as [|[] marks IH]; intros [|x D] [=]; simpl; auto. }
  rewrite <- lengths in *. apply le_n_S, vc. intros y (v & V & Q & <-)%all. unfold table in Q.
  destruct (cell F D v) as [|f ?] eqn:C; [simpl in Q; lra|].
  destruct (cell_member D F v f V) as [I <-]; [rewrite C; left; reflexivity|].
  exists f. split; [exact (proj1 (Forall_forall _ _) members f I)|]. clear. revert D. unfold select.
  induction marks as [|[] marks IH]; intros [|x D]; simpl; rewrite ?IH; reflexivity.
Qed.

Lemma packing_at_size H d D eps F t m : vc_at_most H d -> D <> [] -> 0 < eps -> Forall H F -> separated D eps F ->
  0 < t <= 1 -> INR (S m) * (eps / 2 * (INR (length F) - (1 + t) ^ m / t ^ d)) <= INR d * INR (length F).
Proof.
  intros vc ? ? members far T. assert (N : (0 < length D)%nat) by (destruct D; [tauto|simpl; lia]).
  pose proof (uniform_distribution D N). apply lt_0_INR in N.
  pose proof (fun s => density_and_size t _ T _ _ (fun _ => pos_INR _) (table_shatters H d F s vc members)) as cube.
  apply Rle_trans with (E (iid (uniform D) (S m)) (fun s => leave_one_out (doubt F) (held_out s))).
  - rewrite exchange by assumption. apply Rmult_le_compat_l; [apply pos_INR|].
    rewrite <- (E_const (iid (uniform D) m) (_ * _)). apply E_le_on; [exact _|]. intros s <-%iid_length.
    unfold doubt. rewrite E_Sum.
    apply Rle_trans with (Sum (fun v => eps / 2 * (table F s v + -1 * occupied (table F s v))) (masks (length s))).
    + rewrite Sum_scale, Sum_plus, Sum_scale, table_total. destruct (cube s) as (_ & size & _).
      enough (Sum (fun v => occupied (table F s v)) (masks (length s)) <= (1 + t) ^ length s / t ^ d) by nra.
      apply le_div; [apply pow_lt; lra|]. apply Rmult_le_reg_l with t; [lra|]. simpl in size. unfold table. lra.
    + apply Sum_le. intros v _. rewrite E_uniform, (Rmult_comm (/ _)). apply le_div; [assumption|].
      eapply Rle_trans; [|apply (minority_of_separated D eps), cell_separated, far; lra]. unfold table. lra.
  - apply E_at_most; [exact _|]. intros s. rewrite doubt_edges, <- (table_total s F). apply cube.
Qed.
End Family.

Theorem haussler {X} (H : (X -> bool) -> Prop) d : (1 <= d)%nat -> vc_at_most H d -> haussler_bound H d.
Proof.
  intros D1%le_INR vc D eps F nonempty Eps members far. simpl in D1.
  set (w := 2 * (INR d + 1) / eps). assert (W : w * eps = 2 * (INR d + 1)) by (unfold w; field; lra).
  assert (W0 : 0 < w) by (apply Rdiv_lt_0_compat; lra).
  assert (exists m, INR m <= w <= INR (S m)) as [m M].
  { destruct (archimed_cor1 (/ w)) as (m & M & ?%lt_0_INR); [apply Rinv_0_lt_compat; assumption|].
    assert (above : w < INR m) by (rewrite <- (Rinv_inv w), <- (Rinv_inv (INR m));
      apply Rinv_lt_contravar; auto using Rmult_lt_0_compat, Rinv_0_lt_compat).
    clear - above W0. induction m; [simpl in above; lra|].
    destruct (Rle_dec (INR m) w); [exists m|apply IHm]; lra. }
  set (t := INR d / w). assert (T : 0 < t <= 1) by (split; [apply Rdiv_lt_0_compat|apply div_le]; nra).
  pose proof (packing_at_size H d D eps F t m vc nonempty (proj1 Eps) members far T) as B.
  assert (0 < / t ^ d) by (apply Rinv_0_lt_compat, pow_lt; lra).
  assert (size : (1 + t) ^ m / t ^ d <= exp 1 * (2 * exp 1 / eps) ^ d).
  { assert (grow : forall a n, 0 <= a -> (1 + a) ^ n <= exp (INR n * a)).
    { intros a n ?. rewrite <- exp_pow. apply pow_incr. pose proof (exp_ineq1_le a). lra. }
    apply Rle_trans with (exp 1 ^ d * / t ^ d).
    - apply Rmult_le_compat_r; [lra|]. rewrite exp_pow. eapply Rle_trans; [apply grow; lra|]. apply exp_le.
      assert (t * w = INR d) by (unfold t; field; lra). nra.
    - rewrite <- pow_inv, <- Rpow_mult_distr.
      replace (exp 1 * / t) with ((1 + / INR d) * (2 * exp 1 / eps)) by (unfold t, w; field; lra).
      rewrite Rpow_mult_distr. pose proof (exp_pos 1). apply Rmult_le_compat_r; [apply pow_le, div_nonneg; lra|].
      eapply Rle_trans; [apply grow; left; apply Rinv_0_lt_compat; lra|]. right. f_equal. field. lra. }
  assert (0 <= (1 + t) ^ m / t ^ d) by (apply Rmult_le_pos; [apply pow_le|]; lra).
  set (c := (1 + t) ^ m / t ^ d) in *. set (N := INR (length F)) in *.
  enough (N <= (INR d + 1) * c) by nra. destruct (Rle_dec N c); [nra|].
  assert (INR d + 1 <= INR (S m) * eps / 2) by nra. nra.
Qed.
