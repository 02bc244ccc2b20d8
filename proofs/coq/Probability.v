(* Finite sums, expectations and independent samples. *)
From Coq Require Export Lra Lia.
From Oipac Require Export Statements.

Lemma div_nonneg a b : 0 <= a -> 0 < b -> 0 <= a / b.
Proof. intros. apply Rle_mult_inv_pos; assumption. Qed.
Lemma div_le a b c : 0 < b -> a <= c * b -> a / b <= c.
Proof. intros. apply Rmult_le_reg_r with b; [lra|]. replace (a / b * b) with a by (field; lra). lra. Qed.
Lemma le_div a b c : 0 < b -> c * b <= a -> c <= a / b.
Proof. intros. apply Rmult_le_reg_r with b; [lra|]. replace (a / b * b) with a by (field; lra). lra. Qed.
Lemma div_le_div a b c : 0 < c -> a <= b -> a / c <= b / c.
Proof. intros. apply Rmult_le_compat_r; [left; apply Rinv_0_lt_compat|]; assumption. Qed.
Lemma one_range b : 0 <= one b <= 1.
Proof. destruct b; simpl; lra. Qed.

Section Sums.
Context {T : Type}.
Implicit Types (f g : T -> R) (l : list T).
Lemma Sum_cons f a l : Sum f (a :: l) = f a + Sum f l.
Proof. reflexivity. Qed.
Lemma Sum_le f g l : (forall a, In a l -> f a <= g a) -> Sum f l <= Sum g l.
Proof. induction l; simpl; intros; [lra|apply Rplus_le_compat; auto]. Qed.
Lemma Sum_ext f g l : (forall a, In a l -> f a = g a) -> Sum f l = Sum g l.
Proof. induction l; simpl; intros; [|f_equal]; auto. Qed.
Lemma Sum_plus f g l : Sum (fun a => f a + g a) l = Sum f l + Sum g l.
Proof. induction l; simpl; lra. Qed.
Lemma Sum_scale c f l : Sum (fun a => c * f a) l = c * Sum f l.
Proof. induction l; simpl; [|rewrite IHl]; lra. Qed.
Lemma Sum_const c l : Sum (fun _ => c) l = INR (length l) * c.
Proof. induction l; [simpl; lra|]. cbn [length]. rewrite Sum_cons, S_INR. lra. Qed.
Lemma Sum_app f l l' : Sum f (l ++ l') = Sum f l + Sum f l'.
Proof. induction l; simpl; lra. Qed.
Lemma Sum_nonneg f l : (forall a, 0 <= f a) -> 0 <= Sum f l.
Proof. intros F. induction l; simpl; [|specialize (F a)]; lra. Qed.
Lemma Sum_perm f l l' : Permutation l l' -> Sum f l = Sum f l'.
Proof. induction 1; simpl; lra. Qed.
Lemma Sum_member f l a : (forall a, 0 <= f a) -> In a l -> f a <= Sum f l.
Proof.
  intros F. induction l as [|b l IH]; simpl; [tauto|].
  pose proof (F b). pose proof (Sum_nonneg f l F). intros [<-|I]; [|apply IH in I]; lra.
Qed.
Lemma count_Sum (p : T -> bool) l : INR (count p l) = Sum (fun a => one (p a)) l.
Proof.
  unfold count. induction l; [reflexivity|]. rewrite Sum_cons, <- IHl. cbn [filter].
  destruct (p a); cbn [length one]; rewrite ?S_INR; lra.
Qed.
Lemma count_le_length (p : T -> bool) l : (count p l <= length l)%nat.
Proof. unfold count. induction l; simpl; [|destruct (p a); simpl]; lia. Qed.
End Sums.

Lemma Sum_map {T U} (f : U -> R) (g : T -> U) l : Sum f (map g l) = Sum (fun a => f (g a)) l.
Proof. induction l; simpl; lra. Qed.
Lemma Sum_flat_map {T U} (f : U -> R) (g : T -> list U) l :
  Sum f (flat_map g l) = Sum (fun a => Sum f (g a)) l.
Proof. induction l; simpl; rewrite ?Sum_app; lra. Qed.

Definition occurs {T} (P : law T) (a : T) := In a (map snd P).

Section Expectation.
Context {T : Type} (P : law T).
Implicit Types f g : T -> R.
Lemma E_ext_on f g : (forall a, occurs P a -> f a = g a) -> E P f = E P g.
Proof. intros F. apply Sum_ext. intros. rewrite F; [|apply in_map]; auto. Qed.
Lemma E_ext f g : (forall a, f a = g a) -> E P f = E P g.
Proof. auto using E_ext_on. Qed.
Lemma E_plus f g : E P (fun a => f a + g a) = E P f + E P g.
Proof. unfold E. rewrite <- Sum_plus. apply Sum_ext. intros; ring. Qed.
Lemma E_scale c f : E P (fun a => c * f a) = c * E P f.
Proof. unfold E. rewrite <- Sum_scale. apply Sum_ext. intros; ring. Qed.
Lemma E_Sum {U} (f : T -> U -> R) l :
  E P (fun a => Sum (f a) l) = Sum (fun b => E P (fun a => f a b)) l.
Proof.
  induction l; simpl; [|rewrite E_plus; lra].
  rewrite (E_ext _ (fun _ => 0 * 0)), E_scale; intros; ring.
Qed.
Lemma E_swap {U} (Q : law U) (f : T -> U -> R) :
  E P (fun a => E Q (f a)) = E Q (fun b => E P (fun a => f a b)).
Proof. unfold E at 2 3. rewrite E_Sum. apply Sum_ext. intros. apply E_scale. Qed.

Context {valid : distribution P}.
Lemma E_const c : E P (fun _ => c) = c.
Proof. rewrite (E_ext _ (fun _ => c * 1)), E_scale, chances_total; intros; ring. Qed.
Lemma E_affine b c f : E P (fun a => b + c * f a) = b + c * E P f.
Proof. rewrite E_plus, E_scale, E_const. reflexivity. Qed.
Lemma E_le_on f g : (forall a, occurs P a -> f a <= g a) -> E P f <= E P g.
Proof.
  intros F. apply Sum_le. intros a I. apply Rmult_le_compat_l; [|apply F, in_map, I].
  exact (proj1 (Forall_forall _ _) chances_nonnegative a I).
Qed.
Lemma E_le f g : (forall a, f a <= g a) -> E P f <= E P g.
Proof. auto using E_le_on. Qed.
Lemma E_at_most f c : (forall a, f a <= c) -> E P f <= c.
Proof. intros. rewrite <- (E_const c). apply E_le; auto. Qed.
Lemma E_at_least f c : (forall a, c <= f a) -> c <= E P f.
Proof. intros. rewrite <- (E_const c) at 1. apply E_le; auto. Qed.
Lemma E_le_affine b c f g : (forall a, g a <= b + c * f a) -> E P g <= b + c * E P f.
Proof. intros. rewrite <- E_affine. apply E_le; auto. Qed.
Lemma E_one_range (p : T -> bool) : 0 <= E P (fun a => one (p a)) <= 1.
Proof. split; [apply E_at_least|apply E_at_most]; intros; apply one_range. Qed.
Lemma chance_above_mono f b c : b <= c -> chance_above P f c <= chance_above P f b.
Proof. intros. apply E_le. intros. do 2 destruct Rlt_dec; lra. Qed.
End Expectation.

Lemma E_independent {T U V} (c : T -> U -> V) P Q f :
  E (independent c P Q) f = E P (fun a => E Q (fun b => f (c a b))).
Proof.
  unfold E, independent. rewrite Sum_flat_map. apply Sum_ext. intros.
  rewrite Sum_map, <- Sum_scale. apply Sum_ext. intros; simpl; ring.
Qed.
Lemma occurs_independent {T U V} (c : T -> U -> V) P Q v :
  occurs (independent c P Q) v -> exists a b, v = c a b /\ occurs P a /\ occurs Q b.
Proof.
  intros (? & <- & (a & ? & (b & <- & ?)%in_map_iff)%in_flat_map)%in_map_iff.
  exists (snd a), (snd b). repeat split; apply in_map; assumption.
Qed.
#[export] Instance independent_distribution {T U V} (c : T -> U -> V) P Q :
  distribution P -> distribution Q -> distribution (independent c P Q).
Proof.
  intros p q. split; [|rewrite E_independent, !E_const; auto].
  destruct p as [p _], q as [q _]. rewrite Forall_forall in *.
  intros ? (a & ? & (b & <- & ?)%in_map_iff)%in_flat_map. apply Rmult_le_pos; auto.
Qed.
Lemma E_sure {T} (a : T) f : E [(1, a)] f = f a.
Proof. unfold E; simpl; ring. Qed.
#[export] Instance sure_distribution {T} (a : T) : distribution [(1, a)].
Proof. split; [apply Forall_cons, Forall_nil; simpl; lra|apply (E_sure a (fun _ => 1))]. Qed.
#[export] Instance iid_distribution {T} (P : law T) n : distribution P -> distribution (iid P n).
Proof. intros. induction n; simpl; exact _. Qed.

Lemma E_uniform {T} (l : list T) f : E (uniform l) f = / INR (length l) * Sum f l.
Proof. unfold E, uniform. rewrite Sum_map. simpl. apply Sum_scale. Qed.
Lemma uniform_distribution {T} (l : list T) : (0 < length l)%nat -> distribution (uniform l).
Proof.
  intros N%lt_0_INR. split; [|rewrite E_uniform, Sum_const; field; lra].
  apply Forall_forall. intros ? (? & <- & _)%in_map_iff. left. apply Rinv_0_lt_compat, N.
Qed.
#[export] Instance coins_distribution n : distribution (coins n).
Proof. apply iid_distribution, uniform_distribution. simpl; lia. Qed.
Lemma coins_O f : E (coins 0) f = f [].
Proof. apply E_sure. Qed.
Lemma coins_S n f : E (coins (S n)) f =
  (E (coins n) (fun m => f (true :: m)) + E (coins n) (fun m => f (false :: m))) / 2.
Proof. unfold coins. cbn [iid]. rewrite E_independent, E_uniform. simpl. field. Qed.

Section Samples.
Context {T : Type} (P : law T).
Lemma iid_O f : E (iid P 0) f = f [].
Proof. apply E_sure. Qed.
Lemma iid_S n f : E (iid P (S n)) f = E P (fun z => E (iid P n) (fun s => f (z :: s))).
Proof. apply E_independent. Qed.
Lemma iid_length n s : occurs (iid P n) s -> length s = n.
Proof.
  revert s. induction n; intros s; [intros [<-|[]]; reflexivity|].
  intros (a & b & -> & _ & ?)%occurs_independent. simpl; auto.
Qed.
Lemma iid_app m n f :
  E (iid P (m + n)) f = E (iid P m) (fun s => E (iid P n) (fun s' => f (s ++ s'))).
Proof.
  revert f. induction m; intros; [rewrite iid_O; reflexivity|].
  cbn [plus]. rewrite !iid_S. apply E_ext. intros. apply IHm.
Qed.
Lemma iid_last n f : E (iid P (S n)) f = E (iid P n) (fun s => E P (fun z => f (s ++ [z]))).
Proof.
  rewrite <- Nat.add_1_r, iid_app. apply E_ext. intros.
  rewrite iid_S. apply E_ext. intros. apply iid_O.
Qed.
Lemma firstn_exact (s s' : list T) n : length s = n -> firstn n (s ++ s') = s.
Proof. intros <-. rewrite firstn_app, Nat.sub_diag, firstn_all. apply app_nil_r. Qed.
Lemma skipn_exact (s s' : list T) n : length s = n -> skipn n (s ++ s') = s'.
Proof. intros <-. rewrite skipn_app, Nat.sub_diag, skipn_all. reflexivity. Qed.

Context {valid : distribution P}.
Lemma iid_firstn m n f : (m <= n)%nat -> E (iid P n) (fun s => f (firstn m s)) = E (iid P m) f.
Proof.
  intros. replace n with (m + (n - m))%nat by lia. rewrite iid_app.
  apply E_ext_on. intros s ?%iid_length.
  rewrite (E_ext _ _ (fun _ => f s)); [apply E_const, _|]. intros. rewrite firstn_exact; auto.
Qed.
Lemma iid_blocks m k n f : (m + k <= n)%nat ->
  E (iid P n) (fun s => f (firstn m s) (firstn k (skipn m s))) =
  E (iid P m) (fun s => E (iid P k) (f s)).
Proof.
  intros. replace n with (m + (n - m))%nat by lia. rewrite iid_app.
  apply E_ext_on. intros s ?%iid_length. rewrite <- (iid_firstn k (n - m)) by lia.
  apply E_ext. intros. rewrite firstn_exact, skipn_exact; auto.
Qed.
End Samples.
