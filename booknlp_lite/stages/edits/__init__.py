"""What a reader has said, in a cast file or in corrections, made to hold through the other stages."""
