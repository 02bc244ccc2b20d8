(* The results, and every definition that they depend on. Theorems.v proves them.
   docs/formal-proofs.md says the same in words. Numbers in brackets are the paper's equations. *)
From Coq Require Export Reals List Permutation.
Export ListNotations.
Open Scope R_scope.

(** Probability. A law lists outcomes with their chances. *)
Notation law T := (list (R * T)).
Definition Sum {T} (f : T -> R) (l : list T) : R := fold_right (fun a r => f a + r) 0 l.
Definition E {T} (P : law T) (f : T -> R) : R := Sum (fun a => fst a * f (snd a)) P.
Class distribution {T} (P : law T) : Prop :=
  { chances_nonnegative : Forall (fun a => 0 <= fst a) P; chances_total : E P (fun _ => 1) = 1 }.
Definition one (b : bool) : R := if b then 1 else 0.
Definition chance_above {T} (P : law T) f (b : R) := E P (fun a => if Rlt_dec b (f a) then 1 else 0).
Definition uniform {T} (l : list T) : law T := map (fun a => (/ INR (length l), a)) l.
Definition independent {T U V} (f : T -> U -> V) (P : law T) (Q : law U) : law V :=
  flat_map (fun a => map (fun b => (fst a * fst b, f (snd a) (snd b))) Q) P.
Fixpoint iid {T} (P : law T) (n : nat) : law (list T) :=
  match n with O => [(1, [])] | S n => independent cons P (iid P n) end.
Definition coins := iid (uniform [true; false]).

(** Lists. [select] keeps the marked members, and [held_out] pairs each member with the others. *)
Definition count {T} (f : T -> bool) (l : list T) : nat := length (filter f l).
Definition select {T} (marks : list bool) (l : list T) := map snd (filter fst (combine marks l)).
Fixpoint held_out {T} (l : list T) : list (list T * T) :=
  match l with [] => [] | a :: l => (l, a) :: map (fun p => (a :: fst p, snd p)) (held_out l) end.
Fixpoint masks (n : nat) : list (list bool) :=
  match n with O => [[]] | S n => map (cons true) (masks n) ++ map (cons false) (masks n) end.

(** Classification. The label [true] is +1, and a class [H] is a set of classifiers. *)
Notation row X := (X * bool)%type.
Definition wrong {X} (h : X -> bool) (z : row X) : bool := xorb (h (fst z)) (snd z).
Definition errors {X} (h : X -> bool) (s : list (row X)) : nat := count (wrong h) s.
Definition risk {X} (P : law (row X)) (h : X -> bool) : R := E P (fun z => one (wrong h z)).
Record exact_erm {X} (H : (X -> bool) -> Prop) (A : list (row X) -> X -> bool) : Prop := {
  erm_in_class : forall s, H (A s);
  erm_minimal : forall s h, H h -> (errors (A s) s <= errors h s)%nat;
  erm_ignores_order : forall s s' x, Permutation s s' -> A s x = A s' x }.
Definition vc_at_most {X} (H : (X -> bool) -> Prop) (d : nat) : Prop := forall D,
  (forall y, length y = length D -> exists h, H h /\ map h D = y) -> (length D <= d)%nat.
Definition one_direction {X} (H : (X -> bool) -> Prop) : Prop := forall x y,
  (forall h, H h -> h y = true -> h x = true) \/ (forall h, H h -> h x = true -> h y = true).

(** The Rademacher width on [D] is at most [r], however [f] picks a member for each sign vector. *)
Definition sign (b : bool) : R := if b then 1 else -1.
Definition width_at_most {X} (H : (X -> bool) -> Prop) (D : list X) (r : R) : Prop :=
  forall f, (forall e, H (f e)) ->
  E (coins (length D)) (fun e => Sum (fun p => sign (fst p) * sign (f e (snd p))) (combine e D)) <= r.
Definition width_constant {X} (H : (X -> bool) -> Prop) (K : R) : Prop :=
  0 <= K /\ forall D, width_at_most H D (sqrt (K * INR (length D))).

Definition Widths := forall X,
  (forall (H : (X -> bool) -> Prop) d, (1 <= d)%nat -> vc_at_most H d -> width_constant H (25 * INR d)) /\
  (forall C : list (X -> bool), C <> [] -> width_constant (fun h => In h C) (2 * ln (INR (length C)))) /\
  (forall H : (X -> bool) -> Prop, one_direction H -> width_constant H 4).

(** The weights (9), and the clipped weights. *)
Definition weight {X} (A : list (row X) -> X -> bool) (others : list (row X)) (z : row X) : R :=
  E (coins (length others)) (fun half => one (wrong (A (select half others)) z)).
Definition clip (g w : R) : R := Rmax 0 (Rmin 1 ((w - g) / (1 - 2 * g))).
Definition margin (K s : R) : R := sqrt (K / 2) / (sqrt (K / 2) + sqrt (s + K / 2)) / 2.
Definition clipped {X} K (A : list (row X) -> X -> bool) others z : R :=
  clip (margin K (INR (errors (A others) others))) (weight A others z).
Definition leave_one_out {T} (w : list T -> T -> R) D : R := Sum (fun p => w (fst p) (snd p)) D.

Definition Lemma_2_1 := forall X H (A : list (row X) -> X -> bool), exact_erm H A ->
  (forall others x, weight A others (x, true) + weight A others (x, false) = 1) /\
  (forall s marks r, let D := select marks (held_out s) in width_at_most H (map fst (map snd D)) r ->
     leave_one_out (weight A) D <= INR (errors (A s) s) + r).
Definition Clipped_weights := forall X H (A : list (row X) -> X -> bool) K,
  exact_erm H A -> width_constant H K -> 2 <= K ->
  (forall others x, clipped K A others (x, true) + clipped K A others (x, false) = 1) /\
  (forall s, let rho := INR (errors (A s) s) in
     leave_one_out (clipped K A) (held_out s) <= rho + sqrt (2 * K * rho) + 2 * K).

(** The learner. A bag marks some of the first t rows, where k <= t < 2k. [choose M score s] is any
    threshold with the fewest errors on [s], for a score that is at most M. *)
Definition all_bags (k : nat) := flat_map (fun t => map (firstn t) (masks (2 * k - 1))) (seq k k).
Definition votes {X} (A : list (row X) -> X -> bool) bags s (x : X) : nat :=
  count (fun bag => A (select bag s) x) bags.
Definition cut {X} (score : X -> nat) (j : nat) (x : X) : bool := j <=? score x.
Definition best_threshold {X} (choose : nat -> (X -> nat) -> list (row X) -> nat) : Prop :=
  forall M score s j, (forall x, score x <= M)%nat ->
  (errors (cut score (choose M score s)) s <= errors (cut score j) s)%nat.
Definition learner {X} A choose (k : nat) bags (s : list (row X)) : X -> bool :=
  let score := votes A bags (firstn (2 * k - 1) s) in
  cut score (choose (length bags) score (firstn k (skipn (2 * k - 1) s))).
Definition every_bag (n : nat) := [(1, all_bags (n / 3))].
Definition drawn_bags (n M : nat) := iid (uniform (all_bags (n / 3))) M.

(** [failure] is the chance, over n rows and independent bags, that the learner's risk is above [b].
    The bounds hold for every member [h] of the class, so for a best one. [g] is gamma, [l] is lambda. *)
Definition failure {X} A choose (P : law (row X)) n (bags : law (list (list bool))) (b : R) : R :=
  chance_above (independent pair (iid P n) bags)
    (fun w => risk P (learner A choose (n / 3) (snd w) (fst w))) b.
Definition setting {X} H A choose (P : law (row X)) h (n : nat) : Prop :=
  @exact_erm X H A /\ @best_threshold X choose /\ distribution P /\ H h /\ (6 <= n)%nat.
Definition training (k L K x g : R) : R :=
  let y := k * L + sqrt (2 * ln 2 * (k * L) * x) + ln 2 * x / 3 in
  (sqrt (y + ln 2 * K / (4 * g)) + sqrt (2 * (1 - g) * x)) ^ 2.
Definition validated (k x T : R) : R := (sqrt T + sqrt (2 * x)) ^ 2 / k.
Definition with_all_bags (k L K x g : R) : R := validated k x (training k L K x g / (1 - 2 * g)).
Definition with_many_bags (k L K x g M l : R) : R := let r := (exp l - 1) / l in
  validated k x ((r * training k L K x g + k * (x + ln 2) / (l * M)) / (1 - 2 * r * g)).
Definition with_few_bags (k L K x g M l x' : R) : R := let r := (exp l - 1) / l in
  validated k x (r * training k L K x g / (1 - 2 * r * g - 2 * (x' / (l * M))) + 1).
Definition rate (a b L u n : R) : R := L + a * sqrt (L * u / n) + b * u / n.

Definition Risk_bounds := forall X H A choose (P : law (row X)) h n K delta g,
  setting H A choose P h n -> width_constant H K -> 0 < delta < 1 -> 0 < g < 1 / 2 ->
  let k := INR (n / 3) in let L := risk P h in let x := ln (3 / delta) in let fails := failure A choose P n in
  fails (every_bag n) (with_all_bags k L K x g) <= delta /\
  forall M l, (0 < M)%nat -> 0 < l -> let r := (exp l - 1) / l in
    (2 * r * g < 1 -> fails (drawn_bags n M) (with_many_bags k L K x g (INR M) l) <= delta) /\
    (forall delta', 0 < delta' <= 1 -> let x' := ln (k / delta') in 2 * r * g + 2 * (x' / (l * INR M)) < 1 ->
       fails (drawn_bags n M) (with_few_bags k L K x g (INR M) l x') <= delta + delta').

Definition Optimal_rate := forall X H A choose (P : law (row X)) h n d delta,
  setting H A choose P h n -> (1 <= d)%nat -> vc_at_most H d -> 0 < delta <= 1 / 2 ->
  let u := INR d + ln (1 / delta) in
  failure A choose P n (every_bag n) (rate 21 190 (risk P h) u (INR n)) <= delta /\
  forall M, (n <= M)%nat -> failure A choose P n (drawn_bags n M) (rate 23 240 (risk P h) u (INR n)) <= delta.
