(* The hypotheses of the results can be met. *)
From Oipac Require Export Bagging Programs.
Local Open Scope nat_scope.

Lemma fewest_spec {T} key (l : list T) a : In a (fewest key l) <-> In a l /\ forall b, In b l -> key a <= key b.
Proof. unfold fewest. rewrite filter_In, forallb_forall. setoid_rewrite Nat.leb_le. reflexivity. Qed.
Lemma fewest_exists {T} key (l : list T) : (exists a, In a l) -> exists a, In a (fewest key l).
Proof.
  intros [a I]. setoid_rewrite fewest_spec. destruct l as [|b l]; [destruct I|]. clear.
  revert b. induction l as [|c l IH]; intros b; [exists b; simpl; intuition (subst; lia)|].
  destruct (IH c) as (a & ? & least), (le_lt_dec (key a) (key b)); [exists a|exists b];
    (split; [simpl in *; tauto|intros ? [<-|?%least]; lia]).
Qed.
Lemma hd_member {T} (d : T) l : (exists a, In a l) -> In (hd d l) l.
Proof. destruct l; simpl; [intros [_ []]|auto]. Qed.

Theorem first_minimizer_exact {X} (class : list (X -> bool)) : class <> [] ->
  exact_erm (fun h => In h class) (first_minimizer class).
Proof.
  intros. assert (F : forall s, In (first_minimizer class s) (fewest (fun h => errors h s) class)).
  { intros. apply hd_member, fewest_exists. destruct class; [tauto|simpl; eauto]. }
  setoid_rewrite fewest_spec in F. split; try (intros s; apply F).
  intros s s' x O. unfold first_minimizer. f_equal. apply filter_ext. intros h.
  apply Bool.eq_true_iff_eq. rewrite !forallb_forall.
  assert (same : forall h, errors h s = errors h s') by (intros; apply INR_eq, errors_perm, O).
  split; intros L b ?%L; [rewrite <- !same|rewrite !same]; assumption.
Qed.

Theorem central_threshold_best {X} : best_threshold (@central_threshold X).
Proof.
  intros M score s j bounded. unfold central_threshold. set (listed := S M :: _).
  set (chosen := fewest _ _). assert (I : In (hd 0 chosen) chosen).
  { apply hd_member. do 3 apply fewest_exists. exists (S M). left. reflexivity. }
  apply fewest_spec in I as [[[_ least]%fewest_spec _]%fewest_spec _].
  destruct (fewest_exists (fun j => j) (filter (Nat.leb (min j (S M))) listed)) as [i [[I above%Nat.leb_le]%filter_In next]%fewest_spec].
  { exists (S M). apply filter_In. split; [left; reflexivity|apply Nat.leb_le; lia]. }
  rewrite (least i I). apply Nat.eq_le_incl. unfold errors, count. f_equal. apply filter_ext_in. intros z Z.
  unfold wrong, cut. f_equal. specialize (bounded (fst z)). apply Bool.eq_true_iff_eq. rewrite !Nat.leb_le.
  split; [lia|]. intros. apply next, filter_In. split; [right; apply in_map_iff; eauto|apply Nat.leb_le; lia].
Qed.

(* Thresholds on the numbers, with any distribution, meet the hypotheses of [Optimal_rate]. *)
Definition thresholds (N : nat) := map (cut (fun x => x)) (seq 0 (S N)).
Theorem hypotheses_can_be_met N P : distribution P -> let H h := In h (thresholds N) in
  setting H (first_minimizer (thresholds N)) central_threshold P (cut (fun x => x) 0) 6 /\ vc_at_most H 1.
Proof.
  intros ? H0. split.
  - split; [apply first_minimizer_exact; discriminate|]. split; [apply central_threshold_best|].
    split; [assumption|]. split; [left|]; reflexivity.
  - intros [|a [|b D]] all; simpl; try lia.
    destruct (all (true :: false :: map (fun _ => true) D)) as (? & (i & <- & _)%in_map_iff & [= I I' _]).
    { simpl. rewrite map_length. reflexivity. }
    destruct (all (false :: true :: map (fun _ => true) D)) as (? & (j & <- & _)%in_map_iff & [= J J' _]).
    { simpl. rewrite map_length. reflexivity. }
    apply Nat.leb_le in I, J'. apply Nat.leb_gt in I', J. lia.
Qed.

(* [failure] is a chance under a law of total mass 1, so it is not small for an empty reason. *)
Theorem failure_can_be_certain {X} A choose (P : law (row X)) n M : distribution P -> 6 <= n ->
  (failure A choose P n (every_bag n) (-1) = 1 /\ failure A choose P n (drawn_bags n M) (-1) = 1)%R.
Proof.
  intros ? N. assert (F : forall Bags, distribution Bags -> (failure A choose P n Bags (-1) = 1)%R).
  { intros. rewrite <- (E_const (independent pair (iid P n) Bags) 1). apply E_ext. intros w.
    destruct Rlt_dec as [|[]]; auto. eapply Rlt_le_trans; [|apply E_one_range; assumption]. lra. }
  split; apply F; [apply sure_distribution|apply drawn_distribution, N].
Qed.
