"""Choose and reward: joins the policies to the store."""
