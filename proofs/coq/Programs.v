(* An ERM and a threshold rule that run, so that tests can compare them with the product's. *)
From Oipac Require Export Statements.
Local Open Scope nat_scope.

Definition fewest {T} (key : T -> nat) (l : list T) := filter (fun a => forallb (fun b => key a <=? key b) l) l.

(* The first member of a finite class with the fewest errors. *)
Definition first_minimizer {X} (class : list (X -> bool)) s : X -> bool :=
  hd (fun _ => false) (fewest (fun h => errors h s) class).

(* The product's threshold: among the validation scores and M + 1, the fewest errors, then the
   nearest to M / 2, then the lower. *)
Definition central_threshold {X} M (score : X -> nat) (s : list (row X)) : nat :=
  hd 0 (fewest (fun j => j) (fewest (fun j => (2 * j - M) + (M - 2 * j))
    (fewest (fun j => errors (cut score j) s) (S M :: map (fun z => score (fst z)) s)))).
