(* The forward and backward martingale steps. *)
From Oipac Require Export Weights.

Section Martingales.
Context {T : Type}.
Implicit Types (f U : list T -> T -> R) (s : list T).

(* [along f s] sums, over the rows z of s, f (the rows before z) z. *)
Fixpoint along_reversed f s := match s with [] => 0 | z :: s => along_reversed f s + f (rev s) z end.
Definition along f s := along_reversed f (rev s).
Lemma along_last f s z : along f (s ++ [z]) = along f s + f s z.
Proof. unfold along. rewrite rev_unit. simpl. rewrite rev_involutive. reflexivity. Qed.
Lemma along_linear a b f f1 f2 s : (forall o z, f o z = a * f1 o z + b * f2 o z) ->
  along f s = a * along f1 s + b * along f2 s.
Proof. intros F. unfold along. induction (rev s); simpl; rewrite ?F; lra. Qed.
Lemma along_prefixes (g : list T -> R) s :
  along (fun o _ => g o) s = Sum (fun t => g (firstn t s)) (seq 0 (length s)).
Proof.
  induction s using rev_ind; [reflexivity|].
  rewrite along_last, last_length, seq_S, Sum_app, IHs. simpl. rewrite firstn_exact by reflexivity.
  f_equal; [|lra]. apply Sum_ext. intros t ?%in_seq. rewrite firstn_app.
  replace (t - length s)%nat with O by lia. rewrite app_nil_r. reflexivity.
Qed.

Context (P : law T) {valid : distribution P}.

Lemma forward_moment U n : (forall o, E P (fun z => exp (U o z)) <= 1) ->
  E (iid P n) (fun s => exp (along U s)) <= 1.
Proof.
  intros F. induction n; [rewrite iid_O; right; apply exp_0|].
  rewrite iid_last. eapply Rle_trans; [|exact IHn]. apply E_le; [exact _|]. intros s.
  erewrite E_ext by (intros; rewrite along_last; reflexivity). rewrite E_exp_plus.
  specialize (F s). pose proof (exp_pos (along U s)). nra.
Qed.

Theorem forward_martingale f eta n : (forall o z, 0 <= f o z <= 1) ->
  E (iid P n) (fun s => exp ((1 - exp (- eta)) * along (fun o _ => E P (f o)) s - eta * along f s)) <= 1.
Proof.
  intros F. set (c := 1 - exp (- eta)).
  erewrite E_ext; [apply (forward_moment (fun o z => c * E P (f o) + - eta * f o z))|].
  - intros. rewrite E_exp_plus, <- (exp_opp_mult (c * E P (f o))).
    apply Rmult_le_compat_l; [left; apply exp_pos|].
    eapply Rle_trans; [apply moment_bounded; auto|]. apply exp_le. unfold c. lra.
  - intros s. simpl. f_equal. symmetry.
    rewrite (along_linear c (- eta) _ (fun o _ => E P (f o)) f); intros; ring.
Qed.

(* Each row of a sample is as good as a fresh one. *)
Lemma exchange n : forall f, E (iid P (S n)) (fun s => leave_one_out f (held_out s)) =
  INR (S n) * E (iid P n) (fun o => E P (f o)).
Proof.
  induction n; intros; rewrite iid_S.
  - rewrite iid_O, <- E_scale. apply E_ext. intros. rewrite iid_O. unfold leave_one_out. simpl. ring.
  - erewrite E_ext.
    2:{ intros z. erewrite E_ext by (intros; apply held_out_cons). rewrite E_plus, IHn. reflexivity. }
    rewrite E_plus, E_scale, <- (iid_S P n (fun o => E P (f o))), (E_swap _ P f), (S_INR (S n)). ring.
Qed.

Lemma backward_moment U : (forall z, symmetric (fun o => U o z)) ->
  (forall s, leave_one_out (fun o z => exp (U o z)) (held_out s) <= INR (length s)) ->
  forall n g, symmetric g -> (forall s, 0 <= g s) ->
  E (iid P n) (fun s => g s * exp (along U s)) <= E (iid P n) g.
Proof.
  intros SU F. induction n; intros g SG G.
  { rewrite !iid_O. unfold along. simpl. rewrite exp_0. lra. }
  set (f := fun o z => g (o ++ [z]) * exp (U o z)).
  apply Rle_trans with (E (iid P n) (fun o => E P (f o))).
  - eapply Rle_trans; [right|apply IHn].
    + rewrite iid_last. apply E_ext. intros o. rewrite Rmult_comm, <- E_scale. apply E_ext.
      intros. rewrite along_last, exp_plus. unfold f. ring.
    + intros o o' O. apply E_ext. intros z. unfold f.
      rewrite (SU z o o' O), (SG _ _ (Permutation_app_tail [z] O)). reflexivity.
    + intros. apply E_at_least; auto. intros. apply Rmult_le_pos; [apply G|left; apply exp_pos].
  - apply Rmult_le_reg_l with (INR (S n)); [apply lt_0_INR; lia|].
    rewrite <- exchange, <- E_scale. apply E_le_on; [exact _|]. intros s <-%iid_length.
    apply Rle_trans with (g s * leave_one_out (fun o z => exp (U o z)) (held_out s));
      [|specialize (F s); specialize (G s); nra].
    unfold leave_one_out, f. rewrite <- Sum_scale. apply Sum_le. intros p I%held_out_perm.
    rewrite (SG _ s); [lra|]. rewrite <- Permutation_cons_append. exact I.
Qed.

Theorem backward_martingale f B eta n : 0 <= eta -> (forall o z, 0 <= f o z <= 1) ->
  (forall z, symmetric (fun o => f o z)) -> symmetric B ->
  (forall s, leave_one_out f (held_out s) <= B s) ->
  E (iid P n) (fun s => exp (eta * along f s
    - (exp eta - 1) * along (fun o z => B (o ++ [z]) / INR (S (length o))) s)) <= 1.
Proof.
  intros ?%exp_ge_1 F SF SB L. set (t := exp eta - 1). set (b := fun o z => B (o ++ [z]) / _).
  rewrite <- (E_const (iid P n) 1).
  eapply Rle_trans; [right|apply (backward_moment (fun o z => - t * b o z + eta * f o z))].
  - apply E_ext. intros s. rewrite Rmult_1_l. f_equal. symmetry.
    rewrite (along_linear (- t) eta _ b f); intros; ring.
  - intros z o o' O. unfold b.
    rewrite (SF z o o' O), (SB _ _ (Permutation_app_tail [z] O)), (Permutation_length O). reflexivity.
  - intros s. destruct (Nat.eq_dec (length s) 0) as [->%length_zero_iff_nil|N]; [right; reflexivity|].
    assert (0 < INR (length s)) by (apply lt_0_INR; lia). set (m := t * (B s / INR (length s))).
    apply Rle_trans with (leave_one_out (fun o z => exp (- m) * (1 + t * f o z)) (held_out s)).
    + apply Sum_le. intros p I%held_out_perm. rewrite exp_plus. replace (- t * _) with (- m).
      * apply Rmult_le_compat_l; [left; apply exp_pos|apply exp_chord, F].
      * unfold m, b. rewrite (SB (_ ++ _) s), <- (Permutation_length I); [cbn [length]; ring|].
        rewrite <- Permutation_cons_append. exact I.
    + specialize (L s). unfold leave_one_out in *.
      rewrite Sum_scale, Sum_plus, Sum_scale, Sum_const, held_out_length.
      apply Rle_trans with (exp (- m) * (INR (length s) * exp m));
        [|right; rewrite exp_Ropp; field; apply exp_neq_0].
      apply Rmult_le_compat_l; [left; apply exp_pos|]. pose proof (exp_ineq1_le m).
      assert (INR (length s) * m = t * B s) by (unfold m; field; lra).
      assert (0 <= t) by (unfold t; lra). nra.
  - intros ? ? ?. reflexivity.
  - intros; lra.
Qed.
End Martingales.
