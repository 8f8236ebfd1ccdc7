start: S
(S NP! (VP (V sleeps)))
(NP@NA she)
(VP (Adv often) VP*)
