(* Massart's lemma. *)
From Oipac Require Export Weights.

Lemma coins_moment {T} (c : T -> R) l (D : list T) : 0 <= l -> (forall x, c x = 0 \/ c x = 1 \/ c x = -1) ->
  E (coins (length D)) (fun e => exp (l * Sum (fun p => sign (fst p) * c (snd p)) (combine e D)))
  <= exp (l * l / 2 * Sum (fun x => c x * c x) D).
Proof.
  intros L C. induction D as [|x D IH]; cbn [length]; [rewrite coins_O; apply exp_le; simpl; lra|].
  rewrite coins_S. simpl. do 2 (erewrite (E_ext _ (fun m => exp (l * (_ + _))))
    by (intros; rewrite Rmult_plus_distr_l; reflexivity); rewrite E_exp_plus).
  rewrite Rmult_plus_distr_l, exp_plus, <- Rmult_plus_distr_r. unfold Rdiv at 1.
  rewrite Rmult_comm, <- Rmult_assoc. apply Rmult_le_compat; auto.
  - pose proof (exp_pos (l * (1 * c x))). pose proof (exp_pos (l * (-1 * c x))). lra.
  - apply E_at_least; [exact _|]. left. apply exp_pos.
  - pose proof (cosh_bound l L). destruct (C x) as [-> |[-> | ->]].
    + rewrite !Rmult_0_r, exp_0. lra.
    + replace (l * (-1 * 1)) with (- l) by ring. rewrite !Rmult_1_r. lra.
    + replace (l * (1 * -1)) with (- l) by ring. replace (-1 * -1) with 1 by ring. rewrite !Rmult_1_r. lra.
Qed.

Lemma best_rate v a b : 0 <= a -> 0 <= b -> (forall l, 0 < l -> l * v <= a + l * l / 2 * b) -> v <= sqrt (2 * a * b).
Proof.
  intros ? B F. destruct (Rle_dec v 0); [pose proof (sqrt_pos (2 * a * b)); lra|].
  apply sqrt_at_least; [lra|]. destruct B as [B| <-].
  - specialize (F (v / b) ltac:(apply Rdiv_lt_0_compat; lra)). apply (Rmult_le_compat_l b) in F; [|lra].
    replace (b * (v / b * v)) with (v * v) in F by (field; lra).
    replace (b * (a + _)) with (a * b + v * v / 2) in F by (field; lra). lra.
  - specialize (F ((a + 1) / v) ltac:(apply Rdiv_lt_0_compat; lra)).
    replace ((a + 1) / v * v) with (a + 1) in F by (field; lra). lra.
Qed.

(* For at most e^a vectors with entries 0, 1 and -1, of which at most b are not 0. *)
Lemma massart_vectors {T} (vectors : list (T -> R)) (D : list T) f a b :
  INR (length vectors) <= exp a -> (forall e, In (f e) vectors) ->
  (forall c, In c vectors -> (forall x, c x = 0 \/ c x = 1 \/ c x = -1) /\ Sum (fun x => c x * c x) D <= b) ->
  E (coins (length D)) (fun e => Sum (fun p => sign (fst p) * f e (snd p)) (combine e D)) <= sqrt (2 * a * b).
Proof.
  intros N F V. apply best_rate.
  { apply exp_le_inv. rewrite exp_0. eapply Rle_trans; [|exact N]. apply (le_INR 1).
    destruct vectors; [destruct (F [])|simpl; lia]. }
  { eapply Rle_trans; [|apply V, (F [])]. apply Sum_nonneg. intros. apply Rle_0_sqr. }
  intros l L. apply exp_le_inv. rewrite <- E_scale. eapply Rle_trans; [apply exp_jensen, _|].
  set (moment := fun e (c : T -> R) => exp (l * Sum (fun p => sign (fst p) * c (snd p)) (combine e D))).
  eapply Rle_trans.
  { apply E_le; [exact _|]. intros e. apply (Sum_member (moment e) vectors (f e)); auto. left. apply exp_pos. }
  rewrite E_Sum, exp_plus. eapply Rle_trans; [|apply Rmult_le_compat_r, N; left; apply exp_pos].
  rewrite <- Sum_const. apply Sum_le. intros c [C ?]%V.
  eapply Rle_trans; [apply coins_moment; [lra|exact C]|]. apply exp_le, Rmult_le_compat_l; nra.
Qed.

Theorem massart {X} (class : list (X -> bool)) : class <> [] ->
  width_constant (fun h => In h class) (2 * ln (INR (length class))).
Proof.
  intros. assert (1 <= INR (length class)) by (apply (le_INR 1); destruct class; [tauto|simpl; lia]). split.
  { enough (0 <= ln (INR (length class))) by lra. apply le_ln_of_exp. rewrite exp_0. assumption. }
  intros D f F. apply (massart_vectors (map (fun h x => sign (h x)) class) D (fun e x => sign (f e x))).
  - rewrite map_length, exp_ln; lra.
  - intros. apply (in_map (fun h x => sign (h x))), F.
  - intros ? (h & <- & _)%in_map_iff. split; [intros x; destruct (h x); simpl; auto|].
    rewrite <- (Rmult_1_r (INR _)), <- Sum_const. apply Sum_le. intros x _. destruct (h x); simpl; lra.
Qed.
