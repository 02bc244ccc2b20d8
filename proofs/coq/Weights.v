(* Lemma 2.1 for any exact ERM, and the bound on the weights' excess over a margin. *)
From Oipac Require Export Exponential.

Section Halves.
Context {T : Type}.
Implicit Types (s : list T) (f : list T -> R).
Definition half s f := E (coins (length s)) (fun m => f (select m s)).
Definition symmetric f := forall s s', Permutation s s' -> f s = f s'.

Lemma half_nil f : half [] f = f [].
Proof. apply coins_O. Qed.
Lemma half_cons a s f : half (a :: s) f = (half s (fun t => f (a :: t)) + half s f) / 2.
Proof. apply coins_S. Qed.
Lemma half_ext s f g : (forall t, f t = g t) -> half s f = half s g.
Proof. intros. apply E_ext. auto. Qed.
Lemma half_app s s' f : half (s ++ s') f = half s (fun t => half s' (fun t' => f (t ++ t'))).
Proof.
  revert f. induction s; intros; [rewrite half_nil; reflexivity|].
  simpl app. rewrite !half_cons, !IHs. reflexivity.
Qed.
Lemma half_perm s s' : Permutation s s' -> forall f, symmetric f -> half s f = half s' f.
Proof.
  induction 1 as [|a s s' _ IH|a b s|s s' s'' _ IH _ IH']; intros f F.
  - reflexivity.
  - rewrite !half_cons, !IH; auto. intros ? ? ?. auto.
  - rewrite !half_cons, (half_ext s (fun t => f (b :: a :: t)) (fun t => f (a :: b :: t))); [lra|].
    intros. apply F, perm_swap.
  - rewrite IH; auto.
Qed.
Lemma half_Sum s (g : T -> R) : half s (Sum g) = Sum g s / 2.
Proof.
  induction s; [rewrite half_nil; simpl; lra|]. rewrite half_cons. unfold half in *.
  simpl Sum. rewrite E_plus, E_const by exact _. lra.
Qed.

Lemma held_out_rows s : map snd (held_out s) = s.
Proof. induction s; simpl; [|rewrite map_map; f_equal]; auto. Qed.
Lemma held_out_perm s p : In p (held_out s) -> Permutation (snd p :: fst p) s.
Proof.
  revert p. induction s; simpl; [tauto|]. intros ? [<-|(p & <- & ?%IHs)%in_map_iff]; simpl; auto.
  rewrite perm_swap. auto.
Qed.
Lemma held_out_length s : length (held_out s) = length s.
Proof. rewrite <- (held_out_rows s) at 2. symmetry. apply map_length. Qed.
Lemma held_out_cons w a s :
  leave_one_out w (held_out (a :: s)) = w s a + leave_one_out (fun o => w (a :: o)) (held_out s).
Proof. unfold leave_one_out. simpl. rewrite Sum_map. reflexivity. Qed.

(* Holding out a row of a random half's complement. *)
Lemma held_out_half s : forall F : list T -> T -> R,
  leave_one_out (fun o z => half o (fun t => F t z)) (held_out s) =
  E (coins (length s))
    (fun m => Sum (fun p => 2 * one (negb (fst p)) * F (select m s) (snd p)) (combine m s)).
Proof.
  induction s as [|a s IH]; intros; [simpl length; rewrite coins_O; reflexivity|].
  rewrite held_out_cons. cbn [length]. rewrite coins_S. unfold leave_one_out in *.
  erewrite Sum_ext.
  2:{ intros p _. rewrite half_cons. unfold Rdiv. rewrite Rmult_comm. reflexivity. }
  rewrite Sum_scale, Sum_plus, (IH F), (IH (fun t => F (a :: t))).
  cbn [combine Sum fold_right fst snd negb one]. rewrite !E_plus, !E_scale.
  unfold half, select, Sum. simpl. lra.
Qed.
End Halves.

Lemma select_split {T} (d : list bool) (l : list T) : exists o, Permutation l (select d l ++ o).
Proof.
  revert l. induction d as [|b d IH]; [intros l; exists l; auto|]. intros [|a l]; [exists []; auto|].
  destruct (IH l) as [o ?], b; [exists o; apply perm_skip|exists (a :: o); apply Permutation_cons_app]; auto.
Qed.
Lemma select_filter {T} (p : T -> bool) l : select (map p l) l = filter p l.
Proof. unfold select. induction l; simpl; [|destruct (p a); simpl; f_equal]; auto. Qed.
Lemma errors_Sum {X} (h : X -> bool) s : INR (errors h s) = Sum (fun z => one (wrong h z)) s.
Proof. apply count_Sum. Qed.
Lemma errors_app {X} (h : X -> bool) s s' : INR (errors h (s ++ s')) = INR (errors h s) + INR (errors h s').
Proof. rewrite !errors_Sum. apply Sum_app. Qed.
Lemma errors_perm {X} (h : X -> bool) s s' : Permutation s s' -> INR (errors h s) = INR (errors h s').
Proof. rewrite !errors_Sum. apply Sum_perm. Qed.
Lemma half_errors {X} (h : X -> bool) s : half s (fun t => INR (errors h t)) = INR (errors h s) / 2.
Proof. rewrite errors_Sum, <- half_Sum. apply half_ext, errors_Sum. Qed.

Section Signs.
Context {X : Type}.
Definition agreement (h : X -> bool) e D := Sum (fun p => sign (fst p) * sign (h (snd p))) (combine e D).
Fixpoint relabel (m : list bool) (D : list (row X)) :=
  match m, D with b :: m, z :: D => xorb b (negb (snd z)) :: relabel m D | _, _ => m end.
Lemma relabel_twice m : forall D, relabel (relabel m D) D = m.
Proof. induction m as [|[] m IH]; intros [|[? []] D]; simpl; rewrite ?IH; reflexivity. Qed.
Lemma relabel_coins D : forall f, E (coins (length D)) (fun m => f (relabel m D)) = E (coins (length D)) f.
Proof.
  induction D as [|[x y] D IH]; intros; cbn [length]; [rewrite !coins_O; reflexivity|].
  rewrite !coins_S, <- (IH (fun m => f (true :: m))), <- (IH (fun m => f (false :: m))).
  destruct y; simpl; lra.
Qed.
Lemma signs_cancel (D : list (row X)) :
  E (coins (length D)) (fun m => Sum (fun p => sign (fst p)) (combine m D)) = 0.
Proof.
  induction D; cbn [length]; [apply coins_O|]. rewrite coins_S. simpl.
  rewrite !E_plus, IHD, !E_const by exact _. lra.
Qed.
(* The identity before (10). *)
Lemma out_of_bag_errors h m : forall D,
  Sum (fun p => 2 * one (negb (fst p)) * one (wrong h (snd p))) (combine m D) =
  2 * INR (errors h (select m D)) + -1 * Sum (fun p => sign (fst p)) (combine m D)
  + agreement h (relabel m D) (map fst D).
Proof.
  intros D. rewrite errors_Sum. unfold agreement, select. revert D.
  induction m as [|b m IH]; intros [|[x y] D]; simpl; try lra.
  rewrite IH. destruct b, y; simpl; unfold wrong; simpl; destruct (h x); simpl; lra.
Qed.
End Signs.

Section Lemma21.
Context {X : Type} (H : (X -> bool) -> Prop) (A : list (row X) -> X -> bool).

Lemma weight_range o z : 0 <= weight A o z <= 1.
Proof. apply E_one_range, _. Qed.
Lemma weights_add_to_one o x : weight A o (x, true) + weight A o (x, false) = 1.
Proof.
  unfold weight. rewrite <- E_plus, <- (E_const (coins (length o)) 1). apply E_ext.
  intros. unfold wrong. simpl. destruct A; simpl; lra.
Qed.

Hypothesis erm : exact_erm H A.
Lemma weight_symmetric z : symmetric (fun o => weight A o z).
Proof.
  intros o o' O. apply (half_perm o o' O (fun t => one (wrong (A t) z))).
  intros t t' ?. unfold wrong. erewrite (erm_ignores_order _ _ erm); eauto.
Qed.

(* (6), with the rows of D first. *)
Lemma weights_in_front D O h r : H h -> width_at_most H (map fst D) r ->
  leave_one_out (fun o => weight A (o ++ O)) (held_out D) <= INR (errors h (D ++ O)) + r.
Proof.
  intros Hh W.
  assert (fixed : forall t',
    leave_one_out (fun o z => half o (fun t => one (wrong (A (t ++ t')) z))) (held_out D)
    <= INR (errors h D) + r + 2 * INR (errors h t')).
  { intros. rewrite (held_out_half D (fun t z => one (wrong (A (t ++ t')) z))).
    erewrite E_ext by (intros; apply out_of_bag_errors). rewrite !E_plus, !E_scale, signs_cancel.
    specialize (W (fun e => A (select (relabel e D) D ++ t')) (fun _ => erm_in_class _ _ erm _)).
    rewrite map_length, <- relabel_coins in W.
    erewrite E_ext in W by (intros; rewrite relabel_twice; reflexivity).
    assert (L : half D (fun t => INR (errors (A (t ++ t')) t))
                <= INR (errors h t') + 1 * half D (fun t => INR (errors h t))).
    { apply E_le_affine; [exact _|]. intros m. set (t := select m D).
      pose proof (le_INR _ _ (erm_minimal _ _ erm (t ++ t') h Hh)) as L. rewrite !errors_app in L.
      pose proof (pos_INR (errors (A (t ++ t')) t')). lra. }
    rewrite half_errors in L. unfold half, agreement in *. lra. }
  apply Rle_trans with (INR (errors h D) + r + 2 * half O (fun t => INR (errors h t)));
    [|rewrite half_errors, errors_app; lra].
  eapply Rle_trans; [|apply E_le_affine; [exact _|intros m; apply fixed]].
  right. unfold leave_one_out. rewrite E_Sum. apply Sum_ext. intros [o z] _.
  etransitivity; [apply (half_app o O (fun t => one (wrong (A t) z)))|apply E_swap].
Qed.

Lemma weights_on_subset s d h r : H h ->
  width_at_most H (map fst (map snd (select d (held_out s)))) r ->
  leave_one_out (weight A) (select d (held_out s)) <= INR (errors h s) + r.
Proof.
  intros Hh W. destruct (select_split d (held_out s)) as [O split]. set (D := select d _) in *.
  assert (rows : Permutation s (map snd D ++ map snd O)).
  { rewrite <- map_app, <- split, held_out_rows. reflexivity. }
  rewrite (errors_perm _ _ _ rows). eapply Rle_trans; [right|apply weights_in_front; eassumption].
  assert (same : forall L L' : list (list (row X) * row X), map snd L = map snd L' ->
    (forall p, In p L -> Permutation (snd p :: fst p) s) ->
    (forall p, In p L' -> Permutation (snd p :: fst p ++ map snd O) s) ->
    leave_one_out (weight A) L = leave_one_out (fun o => weight A (o ++ map snd O)) L').
  { unfold leave_one_out. induction L as [|p L IH]; intros [|p' L'] [=] F F'; simpl in *; f_equal; auto.
    replace (snd p') with (snd p). apply (weight_symmetric (snd p)), Permutation_cons_inv with (snd p).
    rewrite F by auto. replace (snd p) with (snd p'). symmetry. auto. }
  apply same; [symmetry; apply held_out_rows| |].
  - intros. apply held_out_perm. rewrite split. apply in_or_app. auto.
  - intros p I%held_out_perm. rewrite rows. apply (Permutation_app_tail _ I).
Qed.

Lemma excess_weights K g s h : width_constant H K -> 0 < g -> H h ->
  leave_one_out (fun o z => Rmax 0 (weight A o z - g)) (held_out s) <= INR (errors h s) + K / (4 * g).
Proof.
  intros [K0 W] G Hh.
  set (big := fun p => if Rlt_dec g (weight A (fst p) (snd p)) then true else false).
  pose proof (weights_on_subset s (map big (held_out s)) h _ Hh (W _)) as six.
  rewrite select_filter, !map_length in six.
  assert (eq : forall L, leave_one_out (fun o z => Rmax 0 (weight A o z - g)) L =
    leave_one_out (weight A) (filter big L) - g * INR (count big L)).
  { intros. rewrite count_Sum. unfold leave_one_out. induction L; simpl; [lra|]. rewrite IHL.
    destruct (big a) eqn:B; unfold big in B; destruct Rlt_dec; try discriminate B;
      unfold Rmax; destruct Rle_dec; simpl; lra. }
  rewrite eq. unfold count. set (n := INR (length _)) in *. assert (0 <= n) by apply pos_INR.
  assert (0 <= K / (4 * g)) by (apply div_nonneg; lra).
  enough (sqrt (K * n) <= K / (4 * g) + g * n) by lra. apply sqrt_at_most; [nra|].
  replace K with (4 * g * (K / (4 * g))) at 1 by (field; lra).
  pose proof (pow2_ge_0 (K / (4 * g) - g * n)). lra.
Qed.
End Lemma21.
