"""The U-Nets that find the heart and outline its ventricles."""
