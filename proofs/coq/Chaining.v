(* Haussler's packing bound gives (4) with 5 for 60, by chaining at the scales 256^-j. *)
From Oipac Require Export Massart Constants Packing.

Section Chaining.
Context {X : Type} (H : (X -> bool) -> Prop) (d : nat) (D : list X) (h0 : X -> bool).
Hypotheses (packing : haussler_bound H d) (D1 : 1 <= INR d) (nonempty : D <> []) (H0 : H h0).
Let n := INR (length D).
Let step i := (/ 16) ^ S i.
Let scale i := step i * step i.
Let entropy i := INR d * (9 + 56 / 10 * INR i).
Let mean f := E (coins (length D)) (fun e => agreement (f e) e D).

Lemma step_range i : 0 < step i <= 1.
Proof. unfold step. induction i; simpl in *; lra. Qed.

Lemma packing_entropy i : exp 1 * (INR d + 1) * (2 * exp 1 / scale i) ^ d <= exp (entropy i).
Proof.
  destruct logarithms as [L _]. pose proof (pos_INR i). assert (two : exp (ln 2) = 2) by (apply exp_ln; lra).
  assert (INR d + 1 <= exp (INR d * ln 2)) as B.
  { rewrite <- exp_pow, two. pose proof (poly d 1 Rlt_0_1) as B. replace (1 + 1) with 2 in B; lra. }
  assert (2 * exp 1 / scale i = exp (ln 2 + 1 + INR (S i) * (INR 8 * ln 2))) as ->.
  { rewrite !exp_plus, <- !exp_pow, two. unfold scale, step, Rdiv. rewrite <- Rpow_mult_distr, <- pow_inv.
    do 2 f_equal. field. }
  rewrite exp_pow. eapply Rle_trans.
  { apply Rmult_le_compat_r, Rmult_le_compat_l, B; left; apply exp_pos. }
  rewrite <- !exp_plus. apply exp_le. unfold entropy. rewrite S_INR. simpl (INR 8).
  assert (0 <= INR d * INR i) by nra. nra.
Qed.

(* A maximal packing covers. *)
Lemma cover i class : Forall H class -> exists net parent, Forall H net /\ INR (length net) <= exp (entropy i) /\
  (forall h, In (parent h) net) /\ forall h, In h class -> distance D h (parent h) <= scale i * n.
Proof.
  intros members. set (near := fun f g => if Rle_dec (distance D f g) (scale i * n) then true else false).
  pose proof (step_range i). assert (0 < scale i <= 1) by (unfold scale; nra).
  assert (exists net, Forall H net /\ In h0 net /\ ForallOrdPairs (fun f g => scale i * n < distance D f g) net /\
    forall h, In h class -> exists g, In g net /\ near h g = true) as (net & ? & ? & ? & covers).
  { induction members as [|h class ? _ (net & ? & ? & ? & covers)].
    { exists [h0]. repeat split; simpl; auto using FOP_cons, FOP_nil. tauto. }
    destruct (find (near h) net) as [g|] eqn:F.
    - exists net. repeat split; auto. intros ? [<-|?]; auto. exists g. apply find_some, F.
    - exists (h :: net). repeat split; simpl; auto.
      + constructor; auto. apply Forall_forall. intros g I%(find_none _ _ F). unfold near in I.
        destruct Rle_dec; [discriminate|lra].
      + intros ? [<-|(g & ? & ?)%covers]; [exists h|exists g]; split; auto.
        unfold near, distance. destruct Rle_dec as [|[]]; auto.
        rewrite count_Sum, (Sum_ext _ (fun _ => 0)), Sum_const by (intros; rewrite Bool.xorb_nilpotent; reflexivity).
        pose proof (pos_INR (length D)). unfold n. nra. }
  exists net, (fun h => match find (near h) net with Some g => g | None => h0 end). repeat split; auto.
  - eapply Rle_trans; [apply (packing D (scale i)); auto|apply packing_entropy].
  - intros h. destruct find eqn:F; [apply find_some in F|]; tauto.
  - intros h (g & I & N)%covers. destruct find eqn:F; [|rewrite (find_none _ _ F g I) in N; discriminate].
    apply find_some in F as [_ F]. unfold near in F. destruct Rle_dec; [assumption|discriminate].
Qed.

Lemma link class parent f a b : INR (length class) <= exp a -> (forall e, In (f e) class) ->
  (forall h, In h class -> distance D h (parent h) <= b) ->
  mean f <= mean (fun e => parent (f e)) + 2 * sqrt (2 * a * b).
Proof.
  intros N F B. set (change := fun h x => (sign (h x) - sign (parent h x)) / 2).
  eapply Rle_trans; [|apply Rplus_le_compat_l, Rmult_le_compat_l,
    (massart_vectors (map change class) D (fun e => change (f e))); rewrite ?map_length; auto using in_map; try lra].
  - right. unfold mean, agreement. rewrite <- E_scale, <- E_plus. apply E_ext. intros.
    rewrite <- Sum_scale, <- Sum_plus. apply Sum_ext. intros. unfold change. field.
  - intros ? (h & <- & I%B)%in_map_iff. unfold change. split.
    + intros x. destruct (h x), (parent h x); simpl; lra.
    + eapply Rle_trans; [|exact I]. unfold distance. rewrite count_Sum. apply Sum_le.
      intros x _. destruct (h x), (parent h x); simpl; lra.
Qed.

Lemma chain i : forall net f, Forall H net -> INR (length net) <= exp (entropy i) -> (forall e, In (f e) net) ->
  mean f <= (5 - step i * (12 + 32 / 10 * INR i)) * sqrt (INR d * n).
Proof.
  pose proof (pos_INR (length D)) as N0. fold n in N0. destruct (root (INR d * n)) as (p & ? & Ep & ->); [nra|].
  induction i; intros net f members size F.
  - eapply Rle_trans; [apply (massart_vectors (map (fun h x => sign (h x)) net) D (fun e x => sign (f e x)) (entropy 0) n)|].
    + rewrite map_length. exact size.
    + intros. apply (in_map (fun h x => sign (h x))), F.
    + intros ? (h & <- & _)%in_map_iff. split; [intros x; destruct (h x); simpl; auto|].
      unfold n. rewrite <- (Rmult_1_r (INR _)), <- Sum_const. apply Sum_le. intros x _. destruct (h x); simpl; lra.
    + unfold step, entropy. simpl. apply sqrt_at_most; nra.
  - destruct (cover i net members) as (coarse & parent & members' & size' & inside & close).
    eapply Rle_trans; [apply (link net parent f _ _ size F close)|].
    specialize (IHi coarse (fun e => parent (f e)) members' size' (fun e => inside _)).
    pose proof (step_range i). pose proof (pos_INR i). change (step (S i)) with (/ 16 * step i).
    assert (0 <= step i * p) by nra.
    assert (sqrt (2 * entropy (S i) * (scale i * n)) <= step i * p * (55 / 10 + 11 / 10 * INR i)).
    { apply sqrt_at_most; [nra|]. unfold entropy, scale. rewrite S_INR.
      replace (2 * _ * _) with (step i * step i * (INR d * n) * (292 / 10 + 112 / 10 * INR i)) by field.
      rewrite Ep. replace (step i * step i * (p * p)) with (step i * p * (step i * p)) by ring.
      set (w := step i * p) in *. replace (w * _ * (w * _)) with (w * w * (55 / 10 + 11 / 10 * INR i) ^ 2) by ring.
      apply Rmult_le_compat_l; nra. }
    rewrite S_INR. assert (0 <= step i * p * INR i) by nra. lra.
Qed.

Lemma chained f : (forall e, H (f e)) -> mean f <= 5 * sqrt (INR d * n).
Proof.
  intros F. set (i := length D). pose proof (step_range i). pose proof (pos_INR i).
  assert (fine : scale i * n < 1).
  { assert (step i * (INR i + 1) <= 1).
    { generalize i. intros j. induction j; [unfold step; simpl; lra|]. pose proof (step_range j).
      change (step (S j)) with (/ 16 * step j). rewrite S_INR. lra. }
    unfold scale, n. fold i. assert (0 <= step i * INR i < 1) by nra. nra. }
  destruct (cover i (map f (map snd (coins i)))) as (net & parent & members & size & inside & close).
  { apply Forall_forall. intros ? (? & <- & _)%in_map_iff. apply F. }
  replace (mean f) with (mean (fun e => parent (f e))).
  - eapply Rle_trans; [apply (chain i net); auto|]. apply Rmult_le_compat_r; [apply sqrt_pos|nra].
  - apply E_ext_on. intros e I%(in_map f)%close. apply Sum_ext. intros [b x] J%in_combine_r. simpl.
    unfold distance in I. rewrite count_Sum in I.
    apply (Sum_member (fun x => one (xorb (f e x) (parent (f e) x)))) in J; [|intros; apply one_range].
    destruct (f e x), (parent (f e) x); simpl in *; lra.
Qed.
End Chaining.

Theorem chaining {X} (H : (X -> bool) -> Prop) d : (1 <= d)%nat -> haussler_bound H d -> width_constant H (25 * INR d).
Proof.
  intros D1%le_INR packing. simpl in D1. split; [lra|]. intros D f F. destruct D as [|x D].
  { simpl length. rewrite coins_O. apply sqrt_pos. }
  eapply Rle_trans; [apply (chained H d (x :: D) (f [])); auto; discriminate|]. right.
  rewrite Rmult_assoc, (sqrt_mult_alt 25) by lra. f_equal. replace 25 with (5 * 5) by ring. rewrite sqrt_square; lra.
Qed.
