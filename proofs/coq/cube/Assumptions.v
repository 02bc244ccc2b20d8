(** What the cube checker's theorems rely on. This is kept out of Checker.v, which is copied into
    every file that users check. *)

From Oipac.cube Require Import Checker.

Print Assumptions dimension_sound.
Print Assumptions check_5_sound.
Print Assumptions check_6_sound.
Print Assumptions rule_sound.
Print Assumptions outdegrees_sound.
Print Assumptions orientation_sound.
Print Assumptions cut_sound.
Print Assumptions OverTheReals.within_means_the_bound.
