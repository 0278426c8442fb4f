### Simplified Chinese, model-translated. 由模型翻译。
### Written by `npm run translations`: see docs/languages.md. Each comment is the fingerprint of the English.

# cq6668
# 7lglp8
# 20dyy2
