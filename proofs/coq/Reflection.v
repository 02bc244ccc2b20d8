(* Thresholds of one direction have K = 4: their width is twice the mean maximum of a random walk. *)
From Oipac Require Export Weights.

Fixpoint peak (e : list bool) : R := match e with [] => 0 | b :: e => Rmax 0 (sign b + peak e) end.
Lemma peak_nonneg e : 0 <= peak e.
Proof. destruct e; [right; reflexivity|apply Rmax_l]. Qed.
Lemma mean_peak n : E (coins n) peak <= sqrt (INR n).
Proof.
  assert (square : E (coins n) (fun e => peak e * peak e) <= INR n).
  { induction n; [rewrite coins_O; simpl; lra|]. rewrite coins_S, <- E_plus, S_INR.
    eapply Rle_trans; [apply div_le_div, (E_le_affine _ 2 2 (fun e => peak e * peak e))|]; try lra.
    intros e. pose proof (peak_nonneg e). simpl. do 2 apply Rmax_case_strong; intros; nra. }
  set (m := E _ peak). apply sqrt_at_least; [apply E_at_least; [exact _|apply peak_nonneg]|].
  replace (m * m) with (- (m * m) + 2 * m * E (coins n) peak) by (unfold m; ring).
  rewrite <- E_affine by exact _. eapply Rle_trans; [|exact square]. apply E_le; [exact _|].
  intros e. pose proof (pow2_ge_0 (peak e - m)). lra.
Qed.

Section Ordered.
Context {X : Type} (H : (X -> bool) -> Prop).

Lemma reorder D D' : Permutation D D' -> forall f, (forall e, H (f e)) -> exists f', (forall e, H (f' e)) /\
  forall c : (X -> bool) -> R, E (coins (length D)) (fun e => c (f e) + agreement (f e) e D) =
                               E (coins (length D')) (fun e => c (f' e) + agreement (f' e) e D').
Proof.
  induction 1 as [|x D D' _ IH|x y D|D D' D'' _ IH _ IH']; intros f F.
  - exists f. auto.
  - destruct (IH (fun e => f (true :: e))) as (f1 & ? & E1), (IH (fun e => f (false :: e))) as (f0 & ? & E0); auto.
    exists (fun e => if hd true e then f1 (tl e) else f0 (tl e)). split; [intros; destruct hd; auto|].
    intros c. cbn [length]. rewrite !coins_S.
    specialize (E1 (fun h => c h + 1 * sign (h x))). specialize (E0 (fun h => c h + -1 * sign (h x))).
    unfold agreement in *. simpl. rewrite !E_plus in *. lra.
  - exists (fun e => match e with a :: b :: e => f (b :: a :: e) | _ => f e end).
    split; [intros [|? []]; auto|]. intros. cbn [length]. rewrite !coins_S. unfold agreement. simpl.
    rewrite !E_plus. lra.
  - destruct (IH f F) as (f1 & (f2 & ? & E2)%IH' & E1). exists f2. split; auto. intros. rewrite E1. apply E2.
Qed.

Let above x y := forall h, H h -> h y = true -> h x = true.
Hypothesis ordered : one_direction H.

Lemma sort D : exists D', Permutation D D' /\ ForallOrdPairs above D'.
Proof.
  induction D as [|x D (D' & O & sorted)]; [exists []; auto using FOP_nil|].
  setoid_rewrite O. clear O. induction sorted as [|y D' Y sorted (D'' & O & ?)].
  { exists [x]. auto using FOP_cons, FOP_nil. }
  destruct (ordered x y) as [A|A].
  - exists (x :: y :: D'). split; auto. do 2 constructor; auto. eapply Forall_impl; [|exact Y]. unfold above. auto.
  - exists (y :: D''). split; [rewrite perm_swap; auto|]. constructor; auto. apply (Permutation_Forall O). auto.
Qed.

Lemma below_peak h D : H h -> ForallOrdPairs above D -> forall e,
  agreement h e D <= agreement (fun _ => false) e D + 2 * peak e.
Proof.
  intros Hh. induction 1 as [|x D A _ IH]; intros e; pose proof (peak_nonneg e);
    destruct e as [|b e]; try (unfold agreement; simpl in *; lra).
  specialize (IH e). destruct (h x) eqn:Hx.
  - pose proof (Rmax_r 0 (sign b + peak e)). unfold agreement in *. simpl in *. rewrite Hx. simpl. lra.
  - enough (agreement h (b :: e) (x :: D) = agreement (fun _ => false) (b :: e) (x :: D)) by lra.
    apply Sum_ext. intros [s y] I%in_combine_r. cbn [snd]. destruct (h y) eqn:Hy; auto.
    destruct I as [->|I]; [|apply (proj1 (Forall_forall _ _) A y I h Hh) in Hy]; congruence.
Qed.

Theorem reflection : width_constant H 4.
Proof.
  split; [lra|]. intros D f F. destruct (sort D) as (D' & O & sorted), (reorder D D' O f F) as (f' & F' & same).
  specialize (same (fun _ => 0)). rewrite !E_plus, !E_const in same by exact _. apply Rplus_eq_reg_l in same.
  eapply Rle_trans; [right; exact same|]. rewrite (Permutation_length O).
  eapply Rle_trans; [apply E_le; [exact _|]; intros e; apply (below_peak _ _ (F' e) sorted)|].
  rewrite E_plus, E_scale, sqrt_mult_alt by lra. replace 4 with (2 * 2) by ring. rewrite sqrt_square by lra.
  replace (E _ (fun e => agreement _ e D')) with 0; [pose proof (mean_peak (length D')); lra|].
  clear. unfold agreement. induction D'; cbn [length]; [rewrite coins_O; reflexivity|].
  rewrite coins_S. simpl in *. rewrite !E_plus, !E_const by exact _. lra.
Qed.
End Ordered.
