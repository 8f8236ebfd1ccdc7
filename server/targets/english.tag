# Derivations of a small tree-adjoining grammar of English, with questions whose gap may lie any number of clauses down
start: S Q

# Noun phrases
(NP (N John))
(NP (N Mary))
(NP (Det the) (N cat))
(NP (Det the) (N dog))

# Statements
(S NP! (VP (V sleeps)))
(S NP! (VP (V loves) NP!))
(S NP! (VP (V chases) NP!))
(S NP! (VP (V thinks) (C that) S!))

# Questions. Clauses adjoin between "who" and its gap: who does John think Mary thinks the cat loves
(Q (Wh who) (Aux does) (Inf NP! (VP (V love) (NP@NA ε))))
(Q (Wh who) (Aux does) (Inf@NA NP! (VP (V think) (Gapped NP! (VP (V loves) (NP@NA ε))))))
(Gapped NP! (VP (V thinks) Gapped*))

# Modifiers
(VP (Adv often) VP*)
(VP VP* (PP (P with) NP!))
(N (Adj old) N*)
