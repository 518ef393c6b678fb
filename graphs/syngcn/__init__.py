"""SynGCN: each word is predicted from its neighbours in the dependency tree."""
