(** A checker for cube certificates, and the proof that it is sound.

    The numbers in parentheses are equations of "An Optimal Agnostic PAC Algorithm". Part 1 says
    what a certificate claims, and is the only part that a reader has to compare with the paper.
    Part 2 computes, and part 3 proves that whatever passes is true. Only Coq's standard library is
    needed. *)

From Coq Require Import Bool List ZArith QArith Lia Lqa.
From Coq Require Reals Qreals Lra.
Import ListNotations.
Open Scope Z_scope.

(** * Part 1. The claims *)

(** A vertex is a list of n labels, with [true] for +1. A subset D of the points is such a list too. *)
Definition vertex := list bool.
Definition label (v : vertex) (p : nat) : bool := nth p v false.

Fixpoint put (b : bool) (v : vertex) (p : nat) : vertex :=
  match v, p with
  | [], _ => []
  | _ :: rest, O => b :: rest
  | x :: rest, S q => x :: put b rest q
  end.
Definition flip (v : vertex) (p : nat) : vertex := put (negb (label v p)) v p.

Fixpoint subsets (D : vertex) : list vertex :=
  match D with
  | [] => [[]]
  | x :: rest => let s := subsets rest in map (cons false) s ++ if x then map (cons true) s else []
  end.
Definition cube (n : nat) : list vertex := subsets (repeat true n).

Definition sum {A} (l : list A) (f : A -> Z) : Z := fold_right (fun x s => f x + s) 0 l.

(** The sum over p in D of e(p)·f(p), for signs e and f. *)
Fixpoint correlation (D e f : vertex) : Z :=
  match D, e, f with
  | x :: D', a :: e', b :: f' => (if x then if eqb a b then 1 else -1 else 0) + correlation D' e' f'
  | _, _, _ => 0
  end.

(** A certificate numbers the vertices so that bit p is label p, and lists its tables in that order. *)
Definition vertex_of (n : nat) (number : Z) : vertex :=
  map (fun p => Z.testbit number (Z.of_nat p)) (seq 0 n).
Definition number_of (v : vertex) : nat := fold_right (fun b k => Nat.b2n b + 2 * k)%nat O v.
Definition entry (table : list Z) (v : vertex) : Z := nth (number_of v) table 0.
Definition tails (outgoing : list Z) (v : vertex) (p : nat) : bool :=
  Z.testbit (entry outgoing v) (Z.of_nat p).
Definition weight (denominator : positive) (numerators : list (list Z)) (v : vertex) (p : nat) : Q :=
  nth p (nth (number_of v) numerators []) 0 # denominator.

(** loss ≤ ρ + √(a²·d·ρ) + b·d, with the root squared away. [within_means_the_bound], at the end
    of part 3, says the same with the real square root. *)
Record bound := { a_squared : Q; b : Q; d : Z }.
Definition gap (B : bound) (rho : Z) (loss : Q) : Q := loss - inject_Z rho - b B * inject_Z (d B).
Definition radicand (B : bound) (rho : Z) : Q := a_squared B * inject_Z (d B * rho).
Definition within (B : bound) (rho : Z) (loss : Q) : Prop :=
  (gap B rho loss <= 0 \/ gap B rho loss * gap B rho loss <= radicand B rho)%Q.

Section Cube.
Variable n : nat.
Variable trace : list vertex.

Definition count (test : nat -> bool) : Z := sum (seq 0 n) (fun p => Z.b2z (test p)).

(** ρ(v) and R_D. The trace is not empty, so the starting values n and −n do not matter. *)
Definition rho (v : vertex) : Z :=
  fold_right (fun f => Z.min (count (fun p => xorb (label v p) (label f p)))) (Z.of_nat n) trace.
Definition width (D : vertex) : Q :=
  let best e := fold_right (fun f => Z.max (correlation D e f)) (- Z.of_nat n) trace in
  sum (subsets D) best # Pos.of_nat (length (subsets D)).

Definition shattered (D : vertex) : Prop :=
  forall e, length e = n -> exists f, In f trace /\
    forall p, (p < n)%nat -> label D p = true -> label f p = label e p.
Definition vc_dimension_is (k : Z) : Prop :=
  (exists D, length D = n /\ count (label D) = k /\ shattered D) /\
  (forall D, length D = n -> shattered D -> count (label D) <= k).

(** Weights: the range with (5), then (6), and a fractional rule's bound. *)
Definition total (w : vertex -> nat -> Q) (v D : vertex) : Q :=
  fold_right (fun p s => (if label D p then w v p else 0) + s)%Q 0%Q (seq 0 n).
Definition meets_5 (w : vertex -> nat -> Q) : Prop :=
  forall v p, length v = n -> (p < n)%nat -> (0 <= w v p <= 1 /\ w v p + w (flip v p) p == 1)%Q.
Definition meets_6 (w : vertex -> nat -> Q) : Prop :=
  forall v D, length v = n -> length D = n -> (total w v D <= inject_Z (rho v) + width D)%Q.
Definition rule_meets (w : vertex -> nat -> Q) (B : bound) : Prop :=
  forall v, length v = n -> within B (rho v) (total w v (repeat true n)).

(** [tail v p] says that v is the tail of its edge in direction p. *)
Definition is_orientation (tail : vertex -> nat -> bool) : Prop :=
  forall v p, length v = n -> (p < n)%nat -> tail (flip v p) p = negb (tail v p).
Definition outdegrees_are (tail : vertex -> nat -> bool) (stated : list Z) : Prop :=
  forall v, length v = n -> count (tail v) = entry stated v.

(** Algorithm 1 overwrites label p, so it cannot see it. It says +1 if the −1 end is the tail. *)
Definition predict (tail : vertex -> nat -> bool) (y : vertex) (p : nat) : bool :=
  tail (put false y p) p.
Definition errors (tail : vertex -> nat -> bool) (y : vertex) : Z :=
  count (fun p => xorb (predict tail y p) (label y p)).
Definition algorithm_1_meets (tail : vertex -> nat -> bool) (B : bound) : Prop :=
  is_orientation tail /\ forall y, length y = n -> within B (rho y) (inject_Z (errors tail y)).

(** A cut U. Each of its edges is counted once from each end. *)
Definition among (numbers : list Z) (v : vertex) : bool :=
  existsb (Z.eqb (Z.of_nat (number_of v))) numbers.
Definition edges_are (U : vertex -> bool) (edges : Z) : Prop :=
  sum (cube n) (fun v => count (fun p => U v && U (flip v p))) = 2 * edges.
Definition no_orientation_meets (B : bound) : Prop := forall tail, ~ algorithm_1_meets tail B.

(** * Part 2. The checks *)

(** These two stop at the first item that settles them. *)
Fixpoint all {A} (l : list A) (test : A -> bool) : bool :=
  match l with [] => true | x :: rest => if test x then all rest test else false end.
Definition any {A} (l : list A) (test : A -> bool) : bool := negb (all l (fun x => negb (test x))).

Definition is_within (B : bound) (rho : Z) (loss : Q) : bool :=
  Qle_bool (gap B rho loss) 0 || Qle_bool (gap B rho loss * gap B rho loss) (radicand B rho).

Definition is_shattered (D : vertex) : bool :=
  all (cube n) (fun e => any trace (fun f =>
    all (seq 0 n) (fun p => implb (label D p) (eqb (label f p) (label e p))))).
Definition check_dimension (k : Z) : bool :=
  any (cube n) (fun D => if count (label D) =? k then is_shattered D else false) &&
  all (cube n) (fun D => if count (label D) <=? k then true else negb (is_shattered D)).

Definition check_5 (w : vertex -> nat -> Q) : bool :=
  all (cube n) (fun v => all (seq 0 n) (fun p =>
    Qle_bool 0 (w v p) && Qle_bool (w v p) 1 && Qeq_bool (w v p + w (flip v p) p) 1)).

(** Adding numerators is far quicker than adding fractions. *)
Definition row_total (row : list Z) (D : vertex) : Z :=
  sum (seq 0 n) (fun p => if label D p then nth p row 0 else 0).
Definition check_6 (denominator : positive) (numerators : list (list Z)) : bool :=
  let widths := map (fun D => (D, width D)) (cube n) in
  all (cube n) (fun v =>
    let row := nth (number_of v) numerators [] in
    let distance := inject_Z (rho v) in
    all widths (fun '(D, R) => Qle_bool (row_total row D # denominator) (distance + R))).
Definition check_rule (w : vertex -> nat -> Q) (B : bound) : bool :=
  all (cube n) (fun v => is_within B (rho v) (total w v (repeat true n))).

Definition check_outdegrees (tail : vertex -> nat -> bool) (stated : list Z) : bool :=
  all (cube n) (fun v => count (tail v) =? entry stated v).
Definition check_orientation (tail : vertex -> nat -> bool) (B : bound) : bool :=
  all (cube n) (fun v =>
    all (seq 0 n) (fun p => eqb (tail (flip v p) p) (negb (tail v p))) &&
    is_within B (rho v) (inject_Z (count (tail v)))).

(** The floor of the bound. It needs no proof, as [check_cut] tests that one more is too many. *)
Definition capacity (B : bound) (rho : Z) : Z :=
  let q := Zpos (Qden (b B)) in
  let x := radicand B rho in
  rho + (Qnum (b B) * d B + Z.sqrt (q * q * Qnum x / Zpos (Qden x))) / q.
Definition check_cut (U : vertex -> bool) (edges : Z) (B : bound) : bool :=
  all (cube n) (fun v => let r := rho v in negb (is_within B r (inject_Z (capacity B r + 1)))) &&
  (sum (cube n) (fun v => if U v then capacity B (rho v) else 0) <? edges).

(** * Part 3. Soundness *)

Lemma all_spec {A} (l : list A) test : all l test = true <-> forall x, In x l -> test x = true.
Proof.
  rewrite <- forallb_forall. induction l as [|x l]; simpl; [easy|]. now destruct (test x).
Qed.

Lemma any_spec {A} (l : list A) test : any l test = true <-> exists x, In x l /\ test x = true.
Proof.
  rewrite <- existsb_exists. unfold any. induction l as [|x l]; simpl; [easy|].
  now destruct (test x).
Qed.

Lemma in_cube m v : In v (cube m) <-> length v = m.
Proof.
  revert v. induction m as [|m IH]; intros v.
  - destruct v; simpl; intuition discriminate.
  - unfold cube. simpl. fold (cube m). rewrite in_app_iff, !in_map_iff. split.
    + intros [(u & <- & H) | (u & <- & H)]; apply IH in H; simpl; lia.
    + destruct v as [|[] u]; [discriminate | right | left]; exists u; rewrite IH; simpl in *; auto.
Qed.

Lemma all_vertices test : all (cube n) test = true <-> forall v, length v = n -> test v = true.
Proof. rewrite all_spec. split; intros H v Hv; now apply H, in_cube. Qed.

Lemma all_points test : all (seq 0 n) test = true <-> forall p, (p < n)%nat -> test p = true.
Proof. rewrite all_spec. split; intros H p Hp; apply H; rewrite in_seq in *; lia. Qed.

Lemma is_within_spec B r loss : is_within B r loss = true <-> within B r loss.
Proof. unfold is_within, within. now rewrite orb_true_iff, !Qle_bool_iff. Qed.

Lemma is_shattered_spec D : is_shattered D = true <-> shattered D.
Proof.
  unfold is_shattered, shattered. rewrite all_vertices.
  setoid_rewrite any_spec. setoid_rewrite all_points. setoid_rewrite implb_true_iff.
  now setoid_rewrite eqb_true_iff.
Qed.

Theorem dimension_sound k : check_dimension k = true -> vc_dimension_is k.
Proof.
  intros [some every]%andb_prop. split.
  - apply any_spec in some as (D & inside%in_cube & H). exists D.
    destruct (Z.eqb_spec (count (label D)) k); [|discriminate]. now rewrite <- is_shattered_spec.
  - intros D size H%is_shattered_spec. rewrite all_vertices in every. specialize (every D size).
    rewrite H in every. now destruct (Z.leb_spec (count (label D)) k).
Qed.

Theorem check_5_sound w : check_5 w = true -> meets_5 w.
Proof.
  unfold check_5. rewrite all_vertices. intros H v p Hv Hp. specialize (H v Hv).
  rewrite all_points in H. specialize (H p Hp).
  now rewrite !andb_true_iff, !Qle_bool_iff, Qeq_bool_iff in H.
Qed.

Lemma total_of_numerators denominator numerators v D :
  (total (weight denominator numerators) v D
   == row_total (nth (number_of v) numerators []) D # denominator)%Q.
Proof.
  unfold total, row_total. induction (seq 0 n) as [|p l IH]; simpl; [easy|]. rewrite IH.
  destruct (label D p); [apply Qinv_plus_distr | apply Qplus_0_l].
Qed.

Theorem check_6_sound denominator numerators :
  check_6 denominator numerators = true -> meets_6 (weight denominator numerators).
Proof.
  unfold check_6. rewrite all_vertices. intros H v D Hv HD. specialize (H v Hv).
  rewrite all_spec in H. rewrite total_of_numerators. apply Qle_bool_iff, (H (D, width D)).
  now apply (in_map (fun D => (D, width D))), in_cube.
Qed.

Theorem rule_sound w B : check_rule w B = true -> rule_meets w B.
Proof. unfold check_rule. rewrite all_vertices. intros H v Hv. now apply is_within_spec, H. Qed.

Theorem outdegrees_sound tail stated : check_outdegrees tail stated = true -> outdegrees_are tail stated.
Proof. unfold check_outdegrees. rewrite all_vertices. intros H v Hv. now apply Z.eqb_eq, H. Qed.

Lemma sum_le {A} (l : list A) f g : (forall x, In x l -> f x <= g x) -> sum l f <= sum l g.
Proof. induction l; simpl; intros H; [easy|]. apply Z.add_le_mono; auto. Qed.

Lemma sum_ext {A} (l : list A) f g : (forall x, In x l -> f x = g x) -> sum l f = sum l g.
Proof. intros H. apply Z.le_antisymm; apply sum_le; intros x Hx; rewrite (H x Hx); lia. Qed.

Lemma sum_add {A} (l : list A) f g : sum l (fun x => f x + g x) = sum l f + sum l g.
Proof. induction l; simpl; lia. Qed.

Lemma sum_zero {A} (l : list A) : sum l (fun _ => 0) = 0.
Proof. now induction l. Qed.

Lemma sum_swap {A B} (l : list A) (m : list B) f :
  sum l (fun x => sum m (f x)) = sum m (fun y => sum l (fun x => f x y)).
Proof. induction l as [|x l IH]; simpl; [now rewrite sum_zero | now rewrite sum_add, IH]. Qed.

Lemma put_same v p : put (label v p) v p = v.
Proof. revert p. induction v; intros []; simpl; f_equal. apply IHv. Qed.

Lemma flip_cons x v p : flip (x :: v) (S p) = x :: flip v p.
Proof. reflexivity. Qed.

Lemma flip_flip v p : flip (flip v p) p = v.
Proof.
  revert p. induction v as [|x v IH]; intros [|p]; try reflexivity.
  - now destruct x.
  - now rewrite !flip_cons, IH.
Qed.

(** Algorithm 1 errs at p exactly when the true labeling is the tail. *)
Lemma errors_are_outdegree tail y : is_orientation tail -> length y = n -> errors tail y = count (tail y).
Proof.
  intros oriented Hy. apply sum_ext. intros p Hp%in_seq. f_equal. unfold predict.
  assert (other := oriented y p Hy ltac:(lia)). assert (same := put_same y p). unfold flip in other.
  destruct (label y p); simpl in other; [rewrite other | rewrite same]; now destruct (tail y p).
Qed.

Theorem orientation_sound tail B : check_orientation tail B = true -> algorithm_1_meets tail B.
Proof.
  unfold check_orientation. rewrite all_vertices. setoid_rewrite andb_true_iff.
  setoid_rewrite all_points. intros H.
  assert (oriented : is_orientation tail) by (intros v p Hv Hp; now apply eqb_prop, H).
  split; [easy|]. intros y Hy. rewrite errors_are_outdegree by easy. now apply is_within_spec, H.
Qed.

Lemma sum_halves m f :
  sum (cube (S m)) f = sum (cube m) (fun v => f (false :: v)) + sum (cube m) (fun v => f (true :: v)).
Proof.
  unfold cube. simpl. generalize (subsets (repeat true m)). intros l. generalize l at 2 4. intros k.
  induction l; simpl; [induction k; simpl|]; lia.
Qed.

(** Flipping one coordinate only permutes the vertices. *)
Lemma sum_flip m p f : sum (cube m) (fun v => f (flip v p)) = sum (cube m) f.
Proof.
  revert p f. induction m as [|m IH]; intros [|p] f; try reflexivity; rewrite !sum_halves.
  - apply Z.add_comm.
  - f_equal; [apply (IH p (fun v => f (false :: v))) | apply (IH p (fun v => f (true :: v)))].
Qed.

(** The easy half of Hall's theorem: every edge inside U has its tail in U. *)
Lemma edges_have_tails tail U edges : is_orientation tail -> edges_are U edges ->
  edges <= sum (cube n) (fun v => if U v then count (tail v) else 0).
Proof.
  intros oriented counted. set (out p v := Z.b2z (U v && tail v p)).
  rewrite (sum_ext _ _ (fun v => sum (seq 0 n) (fun p => out p v)))
    by (intros v _; unfold out; destruct (U v); simpl; now rewrite ?sum_zero).
  unfold edges_are, count in counted. rewrite sum_swap in *.
  apply (Z.mul_le_mono_pos_l _ _ 2); [easy|]. rewrite <- counted, <- Z.add_diag, <- sum_add.
  apply sum_le. intros p Hp%in_seq. rewrite <- (sum_flip n p (fun v => out p v)) at 1.
  rewrite <- sum_add. apply sum_le. intros v Hv%in_cube. unfold out.
  rewrite (oriented v p Hv) by lia. now destruct (U v), (U (flip v p)), (tail v p).
Qed.

Lemma within_downward B r x y : (x <= y)%Q -> within B r y -> within B r x.
Proof.
  unfold within. intros le. assert (H : (gap B r x <= gap B r y)%Q) by (unfold gap; lra).
  destruct (Qlt_le_dec 0 (gap B r x)); [|now left]. intros []; [lra | right; nra].
Qed.

Theorem cut_sound U edges B : edges_are U edges -> check_cut U edges B = true -> no_orientation_meets B.
Proof.
  intros counted [floors short%Z.ltb_lt]%andb_prop tail [oriented meets].
  rewrite all_vertices in floors. apply (Zlt_not_le _ _ short).
  rewrite (edges_have_tails tail U edges oriented counted).
  apply sum_le. intros v Hv%in_cube. destruct (U v); [|easy].
  specialize (meets v Hv). rewrite errors_are_outdegree in meets by easy.
  apply Z.nlt_ge. intros over. specialize (floors v Hv). apply negb_true_iff in floors.
  apply (within_downward _ _ (inject_Z (capacity B (rho v) + 1))), is_within_spec in meets.
  - congruence.
  - rewrite <- Zle_Qle. lia.
Qed.

End Cube.

(** Only this remark uses the standard library's axioms for real numbers. No claim relies on it. *)
Module OverTheReals.
Import Reals Qreals Lra.
Local Open Scope R_scope.

Theorem within_means_the_bound B rho loss : 0 <= Q2R (radicand B rho) ->
  within B rho loss <->
  Q2R loss <= IZR rho + sqrt (Q2R (a_squared B) * (IZR (d B) * IZR rho)) + Q2R (b B) * IZR (d B).
Proof.
  assert (whole : forall z, Q2R (inject_Z z) = IZR z) by (intros; unfold Q2R; simpl; field).
  assert (order : forall x y, (x <= y)%Q <-> Q2R x <= Q2R y) by (split; auto using Qle_Rle, Rle_Qle).
  unfold within, gap, radicand. rewrite !order, !Q2R_mult, !Q2R_minus, !Q2R_mult, !whole, mult_IZR.
  change 0%Q with (inject_Z 0). rewrite whole.
  set (x := Q2R (a_squared B) * _). intros positive.
  assert (H := sqrt_pos x). assert (square := sqrt_sqrt x positive).
  set (g := Q2R loss - _ - _). transitivity (g <= sqrt x); [|unfold g; lra].
  destruct (Rle_dec g 0); split; try lra; [intros []; nra | right; nra].
Qed.
End OverTheReals.
