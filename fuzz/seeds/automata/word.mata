@NFA-explicit
%Alphabet-auto
%Initial p
%Final q
p a q
